#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/basics.h"

namespace fovea {

using Lines = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string join(const Lines& words, std::string_view between);

/// The start of a file's text in quotes, fit for a message of one line.
std::string excerpt(std::string_view text);
/// "a, b or c".
std::string one_of(const Lines& words);

/// "a, b, c", or the first `most` and "and 7 more".
std::string first_few(const Lines& words, std::size_t most = 20);

/// The trimmed entries of `1,2`, `[1, 2]` or `(1, 2,)`.
std::vector<std::string_view> list_entries(std::string_view text);

/// Both read the whole text, whatever the locale.
std::optional<Index> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// The nearest number with this many significant decimal digits.
double rounded_to_digits(double value, int digits);

/// "[1, 2, 3]".
std::string index_text(const Dims& index);
std::string byte_size_text(double bytes);
/// "--block-size" for `block_size`.
inline std::string flag_of(const std::string& name) { return "--" + replace_all(name, "_", "-"); }

bool is_utf8(std::string_view bytes);

/// For `sh`. Bytes that are not UTF-8 go through `printf`, so that the result survives as text.
std::string shell_quote(std::string_view word);

/// Aligns the first column to the left and the others to the right.
Lines table_lines(const std::vector<Lines>& rows);

}  // namespace fovea
