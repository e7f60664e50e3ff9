#include "core/tensor/basic_index.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace fovea {
namespace {

using EntryKind = IndexEntry::Kind;

IndexEntry parse_index_entry(std::string_view text) {
  if (text == "..." || text == "…") return {EntryKind::ellipsis};
  if (lower_case(text) == "none") return {EntryKind::new_axis};
  std::vector<std::optional<Index>> numbers;
  for (std::size_t at = 0; at <= text.size();) {
    const std::size_t end = std::min(text.find(':', at), text.size());
    const std::string_view part = trim(text.substr(at, end - at));
    const bool is_left_out = !text.empty() && (part.empty() || lower_case(part) == "none");
    if ((!numbers.emplace_back(parse_integer(part)) && !is_left_out) || numbers.size() > 3)
      refuse("index", "has the entry {}; each is an integer, start:stop:step, ... or None", excerpt(text));
    at = end + 1;
  }
  if (numbers.size() == 1) return {EntryKind::integer, numbers[0]};
  const Index step = numbers.size() == 3 ? numbers[2].value_or(1) : 1;
  if (step == 0) refuse("index", "has the entry {}, whose step is 0", excerpt(text));
  return {EntryKind::range, numbers[0], numbers[1], std::max(step, -kMaxIndex)};
}

bool takes_an_axis(const IndexEntry& entry) {
  return entry.kind == EntryKind::range || entry.kind == EntryKind::integer;
}

}  // namespace

std::vector<IndexEntry> parse_basic_index(std::string_view text) {
  std::vector<IndexEntry> entries;
  for (const std::string_view entry : list_entries(text)) entries.push_back(parse_index_entry(entry));
  if (std::ranges::count(entries, EntryKind::ellipsis, &IndexEntry::kind) > 1)
    refuse("index", "has ... more than once");
  return entries;
}

std::string basic_index_text(const std::vector<IndexEntry>& entries) {
  const auto number = [](std::optional<Index> value) { return value ? std::to_string(*value) : ""; };
  Lines texts;
  for (const IndexEntry& entry : entries) {
    if (!takes_an_axis(entry)) {
      texts.emplace_back(entry.kind == EntryKind::ellipsis ? "..." : "None");
    } else if (texts.push_back(number(entry.start)); entry.kind == EntryKind::range) {
      texts.back() += ":" + number(entry.stop) + (entry.step == 1 ? "" : ":" + number(entry.step));
    }
  }
  return join(texts, ",");
}

std::vector<IndexEntry> spelled_out(std::vector<IndexEntry> entries, const Shape& shape) {
  const Index named = std::ranges::count_if(entries, takes_an_axis);
  if (named > shape.rank())
    refuse("index", "names {} axes, and the shape {} has {}", named, shape.text(), shape.rank());
  auto rest = std::ranges::find(entries, EntryKind::ellipsis, &IndexEntry::kind);
  if (rest != entries.end()) rest = entries.erase(rest);
  entries.insert(rest, shape.rank() - named, IndexEntry());
  return entries;
}

Picked picked_by(const IndexEntry& entry, Index extent, int axis) {
  const auto from_start = [extent](Index position) { return position < 0 ? position + extent : position; };
  if (entry.kind == EntryKind::integer) {
    const Index position = from_start(entry.start.value());
    if (position < 0 || position >= extent)
      refuse("index", "{} is outside axis {}, whose length is {}", *entry.start, axis, extent);
    return {position, 1};
  }
  const Index lowest = entry.step > 0 ? 0 : -1;
  const auto bound = [&](std::optional<Index> given, bool is_low) {
    return given ? std::clamp(from_start(*given), lowest, lowest + extent) : lowest + (is_low ? 0 : extent);
  };
  const Index first = bound(entry.start, entry.step > 0);
  const Index way = (bound(entry.stop, entry.step < 0) - first) * (entry.step > 0 ? 1 : -1);
  const Index count = way > 0 ? ceil_div(way, std::abs(entry.step)) : 0;
  // A step that is never taken could overflow a stride.
  return {count > 0 ? first : 0, count, count > 1 ? entry.step : 1};
}

}  // namespace fovea
