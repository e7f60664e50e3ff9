#include "core/io/box_text.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/error.h"
#include "core/io/box_names.h"
#include "core/tensor/box_format.h"

namespace fovea {
namespace {

using BoxJson = nlohmann::json;

struct FoundBoxes {
  std::vector<double> numbers;
  BoxNotes notes;

  void add(const std::array<double, 4>& box, std::string_view label, double score) {
    numbers.insert(numbers.end(), box.begin(), box.end());
    notes.labels.emplace_back(label);
    notes.scores.push_back(score);
  }

  Tensor finish() {
    if (numbers.empty()) return {};
    const Tensor boxes = Tensor::from({std::ssize(notes.labels), 4}, numbers);
    if (std::ranges::all_of(notes.labels, &std::string::empty)) notes.labels.clear();
    if (std::ranges::all_of(notes.scores, [](double score) { return std::isnan(score); }))
      notes.scores.clear();
    return boxes.described_as({.dtype = boxes.dtype(),
                               .shape = boxes.spec().shape,
                               .boxes = std::make_shared<BoxNotes>(std::move(notes))});
  }
};

// Python's dictionaries differ from JSON in their quotes, and wrap lists in `tensor(` or `array(`.
std::string as_json(std::string_view text) {
  std::string json;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"' || c == '\'') {
      std::size_t end = i + 1;
      while (end < text.size() && text[end] != c) end += text[end] == '\\' ? 2 : 1;
      const std::string inside(text.substr(i + 1, end - i - 1));
      json += '"' + (c == '"' ? inside : replace_all(replace_all(inside, "\\'", "'"), "\"", "\\\"")) + '"';
      i = end;
    } else if (text.substr(i).starts_with("tensor(") || text.substr(i).starts_with("array(")) {
      const std::size_t start = text.find('(', i) + 1;
      i = std::min(text.find(')', start), text.size());
      const std::string_view values = text.substr(start, i - start);
      json += replace_all(
          replace_all(replace_all(std::string(values.substr(0, values.rfind(']') + 1)), ".,", ","), ".]",
                      "]"),
          ". ", " ");
    } else {
      json += c == '(' ? '[' : (c == ')' ? ']' : c);
    }
  }
  return json;
}

std::optional<std::array<double, 4>> four_numbers(const BoxJson& list) {
  if (!list.is_array() || list.size() != 4 || !std::ranges::all_of(list, &BoxJson::is_number))
    return std::nullopt;
  return list.get<std::array<double, 4>>();
}

class RecordReader {
 public:
  explicit RecordReader(FoundBoxes& found) : found_(found) {}

  void read(const BoxJson& value, const BoxJson& parent, int depth = 0) {
    constexpr int kDeepest = 16;
    if (depth > kDeepest || !value.is_structured() ||
        (value.is_object() && (take_listed(value) || take_named(value, parent))))
      return;
    for (const BoxJson& part : value) read(part, value, depth + 1);
  }

 private:
  // A record's own value, or where it holds lists of boxes and labels, entry `which` of that.
  static const BoxJson* field(const BoxJson& record, bool (*is_name)(std::string_view), std::size_t which) {
    const BoxJson* found = nullptr;
    for (const auto& [key, value] : record.items()) {
      const BoxJson* entry = value.is_array() ? (which < value.size() ? &value[which] : nullptr) : &value;
      if (entry && is_name(key) && (entry->is_string() || (entry->is_number() && !found))) found = entry;
    }
    return found;
  }

  void add(const std::array<double, 4>& box, const BoxJson& record, std::size_t which = 0) {
    const BoxJson* label = field(record, is_label_name, which);
    const BoxJson* score = field(record, is_score_name, which);
    found_.add(box, !label ? "" : (label->is_string() ? label->get<std::string>() : label->dump()),
               score && score->is_number() ? score->get<double>() : NAN);
    if (const auto image = record.find("image_id"); image != record.end() && image->is_primitive() &&
                                                    images_.insert(image->dump()).second &&
                                                    images_.size() > 1)
      fail("the boxes are for several images; give those of one, or a table with a column for the image");
  }

  bool take_listed(const BoxJson& record) {
    for (const auto& [key, value] : record.items()) {
      if (lower_case(key).find("box") == std::string::npos || !value.is_array()) continue;
      // Gemini's key, and COCO's records.
      if (key == "box_2d") found_.notes.hints = {"yxyx", "thousandths"};
      if (record.contains("category_id")) found_.notes.hints = {"xywh", "pixels"};
      const std::size_t before = found_.numbers.size();
      if (const auto box = four_numbers(value)) add(*box, record);
      for (std::size_t i = 0; i < value.size(); ++i) {
        if (const auto box = four_numbers(value[i])) add(*box, record, i);
      }
      if (found_.numbers.size() > before) return true;
    }
    return false;
  }

  bool take_named(const BoxJson& record, const BoxJson& parent) {
    Lines keys;
    for (const auto& [key, value] : record.items()) keys.push_back(value.is_number() ? key : "");
    const std::map<std::string, std::size_t> names = box_number_names(keys);
    if (names.empty()) return false;
    const BoxFormat format =
        names.contains("x2") ? BoxFormat::xyxy : (names.contains("cx") ? BoxFormat::cxcywh : BoxFormat::xywh);
    const Lines order = names.contains("x") ? Lines{"x", "y", "w", "h"} : box_column_names(format);
    std::array<double, 4> box{};
    for (std::size_t i = 0; i < box.size(); ++i) box[i] = record[keys[names.at(order[i])]].get<double>();
    found_.notes.hints = {box_format_names()[static_cast<int>(format)]};
    add(box, field(record, is_label_name, 0) || field(record, is_score_name, 0) || !parent.is_object()
                 ? record
                 : parent);
    return true;
  }

  FoundBoxes& found_;
  std::set<std::string> images_;
};

// The last words before a box, or the first after it, without markup.
std::string label_within(std::string_view text, bool takes_last) {
  Lines pieces(1);
  for (bool in_tag = false; const char c : text) {
    in_tag |= c == '<';
    const bool ends_piece = in_tag || c == '\n' || c == ';';
    ends_piece ? void(pieces.back().empty() || pieces.emplace_back().empty()) : pieces.back().push_back(c);
    in_tag &= c != '>';
  }
  std::string label;
  for (std::string_view piece : pieces) {
    constexpr std::string_view kPunctuation = " \t\r-*:=,.`\"'[]()";
    piece.remove_prefix(std::min(piece.find_first_not_of(kPunctuation), piece.size()));
    piece = piece.substr(0, piece.find_last_not_of(kPunctuation) + 1);
    if (!piece.empty() && (takes_last || label.empty())) label = piece;
  }
  return label;
}

struct Quartet {
  std::array<double, 4> numbers{};
  std::size_t start = 0;
  std::size_t stop = 0;
};

// `[1, 2, 3, 4]`, `(1,2),(3,4)` or four tokens such as `<loc0012>`, from `start` on.
std::optional<Quartet> quartet_at(std::string_view text, std::size_t start) {
  constexpr std::size_t kLongest = 200;
  const std::string_view near = text.substr(start, kLongest);
  const bool has_tokens = near.starts_with("<loc");
  Quartet quartet{.start = start};
  std::size_t at = 0;
  for (double& number : quartet.numbers) {
    at = std::min(near.find_first_not_of(has_tokens ? "<>loc_" : "[](), \n", at), near.size());
    const std::size_t end = std::min(near.find_first_not_of("0123456789.-", at), near.size());
    number = parse_real(near.substr(at, end - at)).value_or(NAN);
    if (std::isnan(number)) return std::nullopt;
    at = end;
  }
  quartet.stop = start + at + 1;
  return at < near.size() &&
                 std::string_view(has_tokens ? ">" : "])").find(near[at]) != std::string_view::npos
             ? std::optional(quartet)
             : std::nullopt;
}

void read_prose(std::string_view text, FoundBoxes& found) {
  std::vector<Quartet> quartets;
  for (std::size_t at = text.find_first_of("[(<"); at != std::string_view::npos;) {
    const std::optional<Quartet> quartet = quartet_at(text, at);
    if (quartet) quartets.push_back(*quartet);
    at = text.find_first_of("[(<", quartet ? quartet->stop : at + 1);
  }
  // PaliGemma counts in 1024ths, with y first and the label after.
  const bool is_paligemma = text.find("<loc0") != std::string_view::npos;
  if (is_paligemma) {
    found.notes.hints = {"yxyx", "fraction"};
  } else if (text.find("<loc_") != std::string_view::npos || text.find("box>") != std::string_view::npos ||
             text.find("box_end|>") != std::string_view::npos) {
    found.notes.hints = {"xyxy", "thousandths"};
  }
  std::string label;
  for (std::size_t i = 0; i < quartets.size(); ++i) {
    const std::size_t from = is_paligemma ? quartets[i].stop : (i == 0 ? 0 : quartets[i - 1].stop);
    const std::size_t to =
        is_paligemma ? (i + 1 < quartets.size() ? quartets[i + 1].start : text.size()) : quartets[i].start;
    // Several boxes may follow one name.
    if (const std::string own = label_within(text.substr(from, to - from), !is_paligemma); !own.empty())
      label = own;
    for (double& number : quartets[i].numbers) number /= is_paligemma ? 1024 : 1;
    found.add(quartets[i].numbers, label, NAN);
  }
}

}  // namespace

Tensor parse_box_text(std::string_view text) {
  FoundBoxes found;
  if (const std::size_t start = text.find_first_of("[{"); text.find('{') != std::string_view::npos) {
    const std::string_view records = text.substr(start, text.find_last_of("]}") + 1 - start);
    // One record a line has no list around it.
    const BoxJson json =
        BoxJson::parse("[" + replace_all(as_json(records), "}\n{", "},{") + "]", nullptr, false);
    if (json.is_discarded() && records.find("box") != std::string_view::npos)
      fail("its records of boxes are not whole; they may have been cut short");
    RecordReader(found).read(json, {});
  } else {
    read_prose(text, found);
  }
  return found.finish();
}

}  // namespace fovea
