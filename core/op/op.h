#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/element/tolerance.h"
#include "core/offers/identification.h"
#include "core/op/call.h"
#include "core/op/explanation.h"
#include "core/op/offers.h"
#include "core/tensor/index_map.h"
#include "core/tensor/pattern.h"

namespace fovea {

struct GlimpseGeometry;

enum class InputRole {
  data,      ///< What the op works on, and what a gradient op differentiates for.
  offsets,   ///< Where to look; the window edits these in place.
  gradient,  ///< Shaped as the forward op's output.
  optional,  ///< May be left out.
};

struct Input {
  std::string name;
  std::string help;
  InputRole role = InputRole::data;
  bool shape_only = false;  ///< Its values are never read.
};

/// Writes every element of a non-empty output.
using Kernel = std::function<void(const Call&, TensorBuilder&, const Context&)>;

/// Everything that the engine, the command line and the window know about an op.
struct Op {
  std::string name;
  std::string family;  ///< Its menu section, and its page in the manual.
  std::string summary;
  std::string definition;  ///< Markdown: the formula and the shape rule.
  std::string example;     ///< The words after `fovea run NAME`.
  std::vector<Input> inputs;
  std::vector<Param> params;
  std::any default_options;
  std::string forward;  ///< For a gradient op, the op that it differentiates.

  /// The one validator: fills in dependent defaults, refuses what does not fit and gives the output's spec.
  std::function<Spec(Signature&)> shape_rule;
  /// Refuses values that the op does not take. Optional.
  std::function<void(const Call&, const Context&)> check_values;
  /// The parameter to blame for an output that is too large; by default the first input.
  std::string sized_by;

  Kernel reference;
  Kernel cpu;
  /// For float32 results; `tolerance_of` scales it to other types.
  Tolerance tolerance;
  /// For an op whose tolerance depends on its parameters. Optional.
  std::function<std::optional<Tolerance>(const Signature&)> special_tolerance;

  /// Works out one output element as `reference` does.
  std::function<Explanation(const Call&, const Dims& at, const Context&)> explain;
  /// The output elements whose explanations list this input element.
  std::function<std::vector<Box>(const Call&, int input, const Dims& at)> feeds;

  /// Parameters that work on this data, for a new step; for an op without inputs the spec means nothing.
  std::function<Arguments(const Spec& data)> starting_arguments;
  /// Data to try the op on when nothing at hand fits.
  Pattern trial_data;
  /// Brings other parameters in line after the form changed one. Optional.
  std::function<void(const Signature& before, const std::string& changed, Arguments&)> follow_change;
  std::function<PythonCode(const Signature&, Framework)> python;

  Identification identification;

  // Offers to the special views; each is optional.
  std::function<GlimpseGeometry(const Signature&)> windows;
  std::function<IndexMap(const Signature&)> source_index;
  /// Whether an output element reads past the end of an axis, into the next slice.
  std::function<std::function<bool(Index flat)>(const Signature&)> spills;
  /// Settings that lose no element of this data.
  std::function<std::vector<Arguments>(const Spec& data, const Arguments& current)> lossless_settings;
  std::function<std::vector<WayBack>(const Signature&)> ways_back;
  std::function<Density(const Signature&)> density;
  /// For an op whose output rows are classes drawn from the rows of its input: the chance of each class.
  std::function<std::vector<double>(const Call&, Index row)> class_probabilities;
  std::function<Profile(const Call&, const Tensor& output, const Dims& at)> profile;
  std::function<Curve(const Call&, const Dims& at)> curve;

  /// The position of the first input with this role or name, or -1.
  int input_with(InputRole role) const;
  int input_named(std::string_view input_name) const;
  const Param* param_named(std::string_view param_name) const;
  const Param* param_of(ParamKind kind) const;
};

/// The input or parameter to blame for an output that is too large.
const std::string& size_culprit(const Op& op);

Tolerance tolerance_of(const Signature& signature);
}  // namespace fovea
