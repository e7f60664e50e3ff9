#pragma once

#include "core/identify/agreement.h"
#include "core/identify/identify.h"

namespace fovea {

/// One row of two chains that stand side by side.
struct StepPair {
  std::array<std::optional<Move>, 2> moves;
  bool differs = false;
  /// What B's result changes by when it takes A's step here. Nothing if that does not fit its other steps.
  std::optional<Agreement> cost;
};

/// How two results were made from one input.
struct PortComparison {
  std::array<Verdict, 2> verdicts;
  std::vector<StepPair> steps;  ///< Empty unless each has a match, or is the input.

  /// Null if none differs.
  const StepPair* first_parting() const;
  Lines text() const;
};

PortComparison compare_ports(const Tensor& a, const Tensor& b, const Tensor& input,
                             const Context& context = {});

}  // namespace fovea
