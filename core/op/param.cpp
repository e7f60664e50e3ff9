#include "core/op/param.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/tensor/shape.h"

namespace fovea {
namespace {

[[noreturn]] void refuse_text(const Param& param, std::string_view text) {
  refuse(param.name, "got '{}'; it takes {}", text, param.accepted_text());
}

Index choice_value(const Param& param, std::size_t position) {
  return param.choice_values.empty() ? static_cast<Index>(position) : param.choice_values[position];
}

const Lines& words_of(const Param& param) {
  static const Lines kFlagWords = {"false", "true"};
  return param.kind == ParamKind::flag ? kFlagWords : param.choices;
}

bool has_right_length(ParamKind kind, std::size_t length) {
  if (kind == ParamKind::integer) return length == 1;
  return kind == ParamKind::size || kind == ParamKind::seed ? length == 2 : length <= kMaxRank;
}

std::optional<Index> single_seed(std::string_view text) {
  const std::vector<std::string_view> entries = list_entries(text);
  if (entries.size() != 1) return std::nullopt;
  std::uint64_t bits = 0;
  const auto [end, error] = std::from_chars(entries[0].begin(), entries[0].end(), bits);
  return error == std::errc() && end == entries[0].end() ? static_cast<Index>(bits)
                                                         : parse_integer(entries[0]);
}

std::string bounds_text(const Param& param) {
  if (param.min == std::numeric_limits<Index>::min()) return "";
  if (param.max == kMaxIndex) return fmt::format(" of at least {}", param.min);
  return fmt::format(" from {} to {}", param.min, param.max);
}

}  // namespace

Param dtype_param(std::string name, const std::vector<DType>& dtypes) {
  Param param{.name = std::move(name),
              .kind = ParamKind::choice,
              .help = "The output's element type.",
              .enum_name = "DType"};
  for (const DType dtype : dtypes) {
    param.choices.push_back(name_of(dtype));
    param.choice_values.push_back(static_cast<Index>(dtype));
  }
  return param;
}

Dims Param::parse_integers(std::string_view text, Unknowns unknowns) const {
  if (const Lines& words = words_of(*this); !words.empty()) {
    const auto found = std::ranges::find(words, lower_case(trim(text)));
    if (found == words.end()) refuse_text(*this, text);
    return {choice_value(*this, found - words.begin())};
  }
  for (const NamedValue& named : named_values) {
    if (lower_case(named.name) == lower_case(trim(text))) return {named.value};
  }
  if (const std::optional<Index> bits = may_be_single ? single_seed(text) : std::nullopt) return {*bits};
  Dims values;
  for (const std::string_view entry : list_entries(text)) {
    const std::optional<Index> value = parse_integer(entry);
    if (entry == "?" && may_be_unknown && unknowns == Unknowns::allowed) {
      values.push_back(kUnknown);
    } else if (kind == ParamKind::free_dims && (value == kFree || lower_case(entry) == "none")) {
      values.push_back(kFree);
    } else if (value && *value >= min && *value <= max) {
      values.push_back(*value);
    } else {
      refuse_text(*this, text);
    }
  }
  if (!has_right_length(kind, values.size())) refuse_text(*this, text);
  return values;
}

double Param::parse_number(std::string_view text) const {
  const std::optional<double> value = parse_real(text);
  if (!value || !std::isfinite(*value)) refuse_text(*this, text);
  return *value;
}

std::vector<double> Param::parse_numbers(std::string_view text) const {
  std::vector<double> values;
  for (const std::string_view entry : list_entries(text)) values.push_back(parse_number(entry));
  if (values.empty()) refuse_text(*this, text);
  return values;
}

std::string Param::numbers_text(const std::vector<double>& values) {
  return fmt::format("{}", fmt::join(values, ","));
}

std::string Param::integers_text(const Dims& values) const {
  const Lines& words = words_of(*this);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (choice_value(*this, i) == values[0]) return words[i];
  }
  Lines entries;
  for (const Index value : values)
    entries.push_back(may_be_unknown ? dim_text(value) : std::to_string(value));
  return join(entries, ",");
}

std::string Param::number_text(double value) { return fmt::format("{}", value); }

std::string Param::accepted_text() const {
  switch (kind) {
    case ParamKind::flag: return "true or false";
    case ParamKind::integer: {
      Lines names;
      for (const NamedValue& named : named_values) names.push_back(named.name);
      return "an integer" + bounds_text(*this) + (names.empty() ? "" : ", or " + one_of(names));
    }
    case ParamKind::real: return "a finite number";
    case ParamKind::reals: return "finite numbers, with commas between";
    case ParamKind::text: return "text";
    case ParamKind::choice: return one_of(choices);
    case ParamKind::size: return "two integers h,w" + bounds_text(*this);
    case ParamKind::seed:
      return may_be_single ? "two signed 64-bit integers, or one integer of 64 bits"
                           : "two signed 64-bit integers";
    case ParamKind::dims: return fmt::format("up to {} integers{}", kMaxRank, bounds_text(*this));
    case ParamKind::free_dims: break;
  }
  return "one integer" + bounds_text(*this) + " for each axis, with -1 or None for the free one";
}

}  // namespace fovea
