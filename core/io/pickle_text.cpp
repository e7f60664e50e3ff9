#include "core/io/pickle_text.h"

#include <charconv>

#include "core/base/error.h"

namespace fovea {
namespace {

[[noreturn]] void refuse_escape() { fail("its pickle is damaged: a text is wrongly escaped"); }

unsigned hex_at(std::string_view text, std::size_t at, std::size_t digits) {
  unsigned value = 0;
  const char* first = text.data() + at;
  if (at + digits > text.size() || std::from_chars(first, first + digits, value, 16).ptr != first + digits)
    refuse_escape();
  return value;
}

void append_utf8(std::string& text, unsigned code) {
  const int more = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
  text += static_cast<char>((more == 0 ? 0 : 0xff80 >> more) | code >> 6 * more);
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

}  // namespace

std::string unquoted_python_string(std::string_view quoted) {
  if (quoted.size() < 2 || quoted.front() != quoted.back()) refuse_escape();
  const std::string_view text = quoted.substr(1, quoted.size() - 2);
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      bytes += text[i];
    } else if (text.substr(++i).starts_with('x')) {
      bytes += static_cast<char>(hex_at(text, i + 1, 2));
      i += 2;
    } else {
      const std::size_t which =
          i < text.size() ? std::string_view("nrt\\'\"").find(text[i]) : std::string_view::npos;
      if (which == std::string_view::npos) refuse_escape();
      bytes += "\n\r\t\\'\""[which];
    }
  }
  return bytes;
}

std::string utf8_of_raw_unicode(std::string_view escaped) {
  std::string text;
  for (std::size_t i = 0; i < escaped.size(); ++i) {
    const std::size_t digits =
        escaped.substr(i).starts_with("\\u") ? 4 : (escaped.substr(i).starts_with("\\U") ? 8 : 0);
    append_utf8(text, digits == 0 ? static_cast<unsigned char>(escaped[i]) : hex_at(escaped, i + 2, digits));
    if (digits > 0) i += digits + 1;
  }
  return text;
}

std::string bytes_of_characters(std::string_view utf8) {
  std::string bytes;
  bytes.reserve(utf8.size());
  for (std::size_t i = 0; i < utf8.size(); ++i) {
    const auto first = static_cast<unsigned char>(utf8[i]);
    if (first >= 0x80 && ((first & 0xfe) != 0xc2 || i + 1 == utf8.size())) refuse_escape();
    bytes += static_cast<char>(first < 0x80 ? first : first << 6 | (utf8[++i] & 0x3f));
  }
  return bytes;
}

}  // namespace fovea
