#include "core/base/text.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

namespace fovea {
namespace {

template <class T>
std::optional<T> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

std::size_t code_points(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const auto first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string join(const Lines& words, std::string_view between) {
  return fmt::to_string(fmt::join(words, between));
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' '; }, ' ');
  return "'" + shown + (length < text.size() ? "…'" : "'");
}

std::string one_of(const Lines& words) {
  if (words.size() < 2) return join(words, "");
  return join({words.begin(), words.end() - 1}, ", ") + " or " + words.back();
}

std::string first_few(const Lines& words, std::size_t most) {
  if (words.size() <= most) return join(words, ", ");
  return fmt::format("{} and {} more", join({words.begin(), words.begin() + static_cast<Index>(most)}, ", "),
                     words.size() - most);
}

std::vector<std::string_view> list_entries(std::string_view text) {
  text = trim(text);
  if ((text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'))) {
    text = trim(text.substr(1, text.size() - 2));
  }
  std::vector<std::string_view> entries;
  while (!text.empty()) {
    const auto comma = text.find(',');
    entries.push_back(trim(text.substr(0, comma)));
    text = comma == std::string_view::npos ? std::string_view() : text.substr(comma + 1);
  }
  return entries;
}

std::optional<Index> parse_integer(std::string_view text) { return parse_number<Index>(text); }
std::optional<double> parse_real(std::string_view text) { return parse_number<double>(text); }

double rounded_to_digits(double value, int digits) {
  return parse_real(fmt::format("{:.{}g}", value, digits)).value_or(value);
}

std::string index_text(const Dims& index) { return fmt::format("[{}]", fmt::join(index, ", ")); }

std::string byte_size_text(double bytes) {
  for (const char* unit : {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"}) {
    if (bytes < 1024) return fmt::format("{:.4g} {}", bytes, unit);
    bytes /= 1024;
  }
  return fmt::format("{:.4g} EiB", bytes);
}

bool is_utf8(std::string_view bytes) {
  std::string in(bytes);
  std::string out(4 * in.size(), '\0');
  std::array<char*, 2> places = {in.data(), out.data()};
  std::array<std::size_t, 2> left = {in.size(), out.size()};
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-32LE", "UTF-8"), iconv_close);
  iconv(converter.get(), places.data(), left.data(), &places[1], &left[1]);
  return left[0] == 0;
}

std::string shell_quote(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) return std::string(word);
  const bool is_text = is_utf8(word);
  std::string quoted = "'";
  for (const unsigned char c : word) {
    if (c >= 0x80 && !is_text) {
      quoted += fmt::format(R"sh('"$(printf '\{:03o}')"')sh", c);
    } else {
      quoted += c == '\'' ? R"('\'')" : std::string(1, static_cast<char>(c));
    }
  }
  return quoted + "'";
}

Lines table_lines(const std::vector<Lines>& rows) {
  std::vector<std::size_t> widths;
  for (const Lines& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], code_points(row[i]));
  }
  Lines lines;
  for (const Lines& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - code_points(row[i]), ' ');
      line += i == 0 ? row[i] + padding : "  " + padding + row[i];
    }
  }
  return lines;
}

}  // namespace fovea
