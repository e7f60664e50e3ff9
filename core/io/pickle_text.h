#pragma once

#include <string>
#include <string_view>

// The escapes that pickles write text and bytes in. Each refuses what Python would not have written.
namespace fovea {

/// The bytes of `'a\n\x80'`.
std::string unquoted_python_string(std::string_view quoted);
/// From Latin-1 with `\uXXXX` for the rest.
std::string utf8_of_raw_unicode(std::string_view escaped);
/// Protocols before 3 have no bytes, so Python 3 writes each as the character of that number.
std::string bytes_of_characters(std::string_view utf8);

}  // namespace fovea
