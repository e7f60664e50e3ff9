#pragma once

#include <any>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <type_traits>

#include "core/base/text.h"
#include "core/element/dtype.h"

namespace fovea {

/// Parameters by name, as text: the one form that flags, forms, suites and cache keys share.
using Arguments = std::map<std::string, std::string>;

using Seed = std::array<Index, 2>;

/// The free entry of a `free_dims` parameter.
inline constexpr Index kFree = -1;

enum class ParamKind {
  flag,  ///< true or false
  integer,
  real,
  choice,     ///< one of `choices`
  size,       ///< height and width
  seed,       ///< two signed 64-bit integers
  dims,       ///< a shape
  free_dims,  ///< a shape with one entry left free
  reals,      ///< one number or more
  text,       ///< for the op's shape rule to read
};

/// Whether `?` may stand for a number, as it may when only shapes are inferred.
enum class Unknowns { refused, allowed };

struct NamedValue {
  std::string name;
  Index value = 0;
};

/// One row of an op's parameter table. `bind_param` ties it to a field of the op's options struct.
struct Param {
  std::string name;
  ParamKind kind = ParamKind::integer;
  std::string help;
  std::string default_note;  ///< For a default that depends on other parameters.
  bool required = false;
  bool may_be_unknown = false;
  bool may_be_single = false;  ///< For a seed: whether one integer of 64 bits, signed or not, will do.
  Index min = std::numeric_limits<Index>::min();
  Index max = kMaxIndex;
  Lines choices;
  Dims choice_values;     ///< The enumerator of each choice, where that is not its position.
  std::string enum_name;  ///< The C++ type of a choice.

  std::vector<NamedValue> named_values;  ///< For an integer: names that stand for some of its values.
  /// Whether the parameter has a use under these options; forms hide it otherwise.
  std::function<bool(const std::any& options)> applies;

  std::function<void(std::string_view text, Unknowns, std::any& options)> read;
  std::function<std::optional<std::string>(const std::any& options)> write;

  /// Every kind but `real`, `reals` and `text` is a list of integers. These refuse text that the parameter
  /// does not take.
  Dims parse_integers(std::string_view text, Unknowns unknowns) const;
  double parse_number(std::string_view text) const;
  std::vector<double> parse_numbers(std::string_view text) const;

  std::string integers_text(const Dims& values) const;
  static std::string number_text(double value);
  static std::string numbers_text(const std::vector<double>& values);

  /// "an integer from 1 to 8".
  std::string accepted_text() const;
};

/// A choice among element types.
Param dtype_param(std::string name, const std::vector<DType>& dtypes);

namespace detail {

template <class T>
void read_field(const Param& param, std::string_view text, Unknowns unknowns, T& field) {
  if constexpr (std::is_floating_point_v<T>) {
    field = param.parse_number(text);
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    field = param.parse_numbers(text);
  } else if constexpr (std::is_same_v<T, std::string>) {
    field = text;
  } else if constexpr (std::is_scalar_v<T>) {
    field = static_cast<T>(param.parse_integers(text, unknowns)[0]);
  } else if constexpr (std::is_same_v<T, Dims>) {
    field = param.parse_integers(text, unknowns);
  } else {
    const Dims pair = param.parse_integers(text, unknowns);
    field = {pair[0], pair[1]};
  }
}

template <class T>
void read_field(const Param& param, std::string_view text, Unknowns unknowns, std::optional<T>& field) {
  read_field(param, text, unknowns, field.emplace());
}

template <class T>
std::optional<std::string> write_field(const Param& param, const T& field) {
  if constexpr (std::is_floating_point_v<T>) {
    return Param::number_text(field);
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    return Param::numbers_text(field);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return field;
  } else if constexpr (std::is_scalar_v<T>) {
    return param.integers_text({static_cast<Index>(field)});
  } else {
    return param.integers_text(Dims(field.begin(), field.end()));
  }
}

template <class T>
std::optional<std::string> write_field(const Param& param, const std::optional<T>& field) {
  return field ? write_field(param, *field) : std::nullopt;
}

}  // namespace detail

template <class Options, class Field>
Param bind_param(Field Options::*field, const Param& param) {
  Param bound = param;
  bound.read = [param, field](std::string_view text, Unknowns unknowns, std::any& options) {
    detail::read_field(param, text, unknowns, std::any_cast<Options&>(options).*field);
  };
  bound.write = [param, field](const std::any& options) {
    return detail::write_field(param, std::any_cast<const Options&>(options).*field);
  };
  return bound;
}

}  // namespace fovea
