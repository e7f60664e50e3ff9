#pragma once

#include <QString>
#include <functional>
#include <optional>

#include "core/op/op.h"
#include "core/suites/suite_run.h"

// The things that can be compared. Each source runs on a worker.
namespace fovea::ui {

struct Operand {
  QString label;
  Tensor tensor;
  std::optional<Call> call;          ///< What made it, for explaining an element.
  const Backend* backend = nullptr;  ///< Null for values from elsewhere.
};

/// `b` is the one that counts as right.
struct Pair {
  Operand a;
  Operand b;
  Tolerance tolerance;
  std::optional<Index> checked;  ///< How many elements hold values, where the rest are 0 on both sides.
};

using PairSource = std::function<Pair(const Context&)>;

/// Another way to compute a step.
struct Variant {
  QString label;
  const Backend* backend = nullptr;
  std::optional<DType> precision;
  Arguments changes;
};

/// The step at each other precision, and with each other value of its choices and switches.
std::vector<Variant> variants_of(const Call& call, const Backend& backend);

PairSource plain_pair(Operand a, Operand b);
PairSource variant_pair(Operand step, Variant variant);
/// The step's gradient, or `supplied` if it holds a tensor, beside central differences.
PairSource gradient_pair(Call call, const Backend& backend, Operand supplied);
/// A case's result beside its expected tensor.
PairSource case_pair(PlannedCase planned);

}  // namespace fovea::ui
