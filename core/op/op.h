#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/element/tolerance.h"
#include "core/op/call.h"
#include "core/op/explanation.h"
#include "core/tensor/pattern.h"

namespace fovea {

/// How an input is treated. It never says which input is meant: an op may have any number of each kind.
enum class InputKind {
  data,
  places,    ///< Where to look. The window draws and edits these, and does not show them as a picture.
  gradient,  ///< Shaped as the forward op's output.
};

struct Input {
  std::string name;
  std::string help;
  InputKind kind = InputKind::data;
  bool is_optional = false;
  bool shape_only = false;   ///< Its values are never read.
  std::string forward_name;  ///< In a gradient op: its name in the forward op, if that is another.
  /// Values for a new step, of which only the main input is known. Without it, data starts as the main input
  /// does.
  std::function<Tensor(const Signature&)> starting_values;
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
  Lines wrt;  ///< And the inputs of that op for which it can; with several, its parameter `wrt` picks one.

  /// Turns inputs that are kept in another form, such as a table, into what the op takes. An input may be
  /// null and still have a spec. Optional.
  std::function<void(const Op&, const Arguments&, Specs&, std::vector<Tensor>&)> read_inputs;

  /// The one validator: fills in dependent defaults, refuses what does not fit and gives the output's spec.
  std::function<Spec(Signature&)> shape_rule;
  /// Refuses values that the op does not take. Optional.
  std::function<void(const Call&, const Context&)> check_values;
  /// For an op that can put the images of a batch in another order: whether this call leaves them. Optional.
  std::function<bool(const Signature&)> keeps_batch;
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
  /// What else it can do, at most one of each type: see core/offers/. Views and tools attach to these, never
  /// to an op's name.
  std::vector<std::any> offers;

  /// Null if the op makes no such offer.
  template <class Offer>
  const Offer* offer() const {
    for (const std::any& each : offers) {
      if (const auto* found = std::any_cast<Offer>(&each)) return found;
    }
    return nullptr;
  }

  /// The position of its first data, which is what a new step is put on; -1 if it has none.
  int main_input() const;
  /// -1 if it has no such input.
  int input_named(std::string_view input_name) const;
  const Param* param_named(std::string_view param_name) const;
  const Param* param_of(ParamKind kind) const;
};

/// The input or parameter to blame for an output that is too large.
const std::string& size_culprit(const Op& op);

Tolerance tolerance_of(const Signature& signature);

/// The value, origin and source of an element that is copied from this flat position of the first input.
Explanation explain_copy(const Call& call, Index source);
}  // namespace fovea
