#include "core/io/table.h"

#include <iconv.h>

#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/box_text.h"
#include "core/io/format.h"
#include "core/io/literal.h"
#include "core/io/streams.h"
#include "core/io/table_rows.h"

namespace fovea {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool starts_as_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string utf8_of_utf16(std::string bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  iconv(converter.get(), &in, &unread, &out, &room);
  if (unread > 0) fail("it is damaged UTF-16 text");
  text.resize(text.size() - room);
  return text;
}

template <class Use>
auto with_table_text(const std::filesystem::path& path, const Context& context, const Use& use) {
  FileSource source(path);
  const Index size = source.remaining();
  require_memory(static_cast<double>(size), "its size", "the text");
  const std::shared_ptr<std::byte> memory = allocate(size);
  source.read_large(memory.get(), size, context.unreported());
  const std::string_view bytes(reinterpret_cast<const char*>(memory.get()), size);
  return starts_as_utf16(bytes) ? use(utf8_of_utf16(std::string(bytes))) : use(bytes);
}

// Records, location tokens, or lists with words between them. No table and no plain list starts so.
bool may_be_box_text(std::string_view text) {
  constexpr std::size_t kLookedAt = 2000;
  const std::string_view head = trim(text).substr(0, kLookedAt);
  const auto has = [&](std::string_view part) { return head.find(part) != std::string_view::npos; };
  if (head.starts_with('#')) return false;
  if (has("<loc") || has("<box>") || has("box_start|>")) return true;
  if (has("{")) return has("\":") || has("':");
  // Most lines must have a list, so that one in a table's title does not count.
  const auto count = [&](std::string_view marks) {
    return std::ranges::count_if(head, [&](char c) { return marks.find(c) != std::string_view::npos; });
  };
  return !head.starts_with('[') && !has("rray(") && !has("ensor(") && count("[(") > 0 &&
         2 * count("[(") > count("\n");
}

Tensor read_table(const std::filesystem::path& path, const Context& context) {
  return with_table_text(path, context,
                         [&](std::string_view text) { return parse_pasted_text(text, context); });
}

}  // namespace

std::string text_of_table(const std::filesystem::path& path) {
  const Format* format = is_regular_file(path) ? format_of(path) : nullptr;
  if (!format || format->name != table_format().name) return {};
  return with_table_text(path, {}, [](std::string_view text) { return std::string(text); });
}

Tensor parse_table(std::string_view text, const Context& context) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  ReadLog log(context);
  TableNotes notes;
  const Tensor table = read_table_rows(read_table_head(text, log, notes), log, notes, context);
  notes.add_to(log);
  return with_report(table, log.report);
}

Tensor parse_pasted_text(std::string_view text, const Context& context) {
  constexpr std::size_t kLongestPreamble = 200;
  if (Tensor boxes =
          reading_of(context).choices.empty() && may_be_box_text(text) ? parse_box_text(text) : Tensor())
    return boxes;
  std::string_view lists = trim(text);
  for (const std::string_view wrapper : {"rray([", "ensor([", "ensor(\n["}) {
    const std::size_t at = lists.starts_with('[') || lists.starts_with('#')
                               ? std::string_view::npos
                               : lists.substr(0, kLongestPreamble).find(wrapper);
    if (at == std::string_view::npos) continue;
    lists.remove_prefix(at + wrapper.size() - 1);
    lists = lists.substr(0, lists.rfind(']') + 1);
  }
  return lists.starts_with('[') && lists.ends_with(']') ? parse_printed_lists(lists, context)
                                                        : parse_table(text, context);
}

Format table_format() {
  const auto is_text = [](std::string_view head) {
    const auto is_control = [](unsigned char c) {
      return (c < ' ' && (c < '\t' || c > '\r') && c != 0x1a) || c == 0x7f;
    };
    // Bright uint8 pixels hold no control character either, but nor do they break into lines.
    constexpr std::size_t kLongestLineOfWords = 4096;
    const auto zeros = static_cast<std::size_t>(std::ranges::count(head, '\0'));
    if (starts_as_utf16(head)) return 3 * zeros > head.size();
    const std::string_view line = head.substr(0, head.find_first_of("\n\r"));
    const auto high =
        static_cast<std::size_t>(std::ranges::count_if(line, [](unsigned char c) { return c >= 0x80; }));
    return std::ranges::none_of(head, is_control) &&
           head.find_first_of("0123456789, \n\r") != std::string_view::npos &&
           (line.size() <= kLongestLineOfWords || 4 * high < line.size() ||
            line.find_first_of(",;\t") != std::string_view::npos);
  };
  return {.name = "a text table",
          .recognises = is_text,
          .open = single_entry(read_table),
          .is_easily_mistaken = true};
}

}  // namespace fovea
