#pragma once

#include <filesystem>

#include "core/base/context.h"
#include "core/base/text.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// CSV, TSV or numbers between spaces, as `[rows, columns]`: float64, unless that would round an integer.
/// Errors name the line. Throws Doubt where there are two readings and the context settles neither.
Tensor parse_table(std::string_view text, const Context& context = {});

/// The contents of a file as UTF-8; empty unless it is a table.
std::string text_of_table(const std::filesystem::path& path);

/// A table, or nested lists as Python, NumPy and PyTorch print them.
Tensor parse_pasted_text(std::string_view text, const Context& context = {});

}  // namespace fovea
