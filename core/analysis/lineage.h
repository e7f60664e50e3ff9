#pragma once

#include "core/engine/engine.h"
#include "core/op/run.h"

// Following an element through a chain, whose links each read the one before as their first input.
namespace fovea {

/// Elements of one input of one link.
struct LinkSource {
  std::size_t link = 0;
  int input = 0;
  Box box;
};

struct Lineage {
  Scalar value;
  /// Each link's arithmetic, from the last back to the first, for one of the elements that the next one
  /// reads.
  Lines steps;
  /// All that the element depends on, among the chain's own inputs. Where that would take too long, it stops
  /// early, and these include the first input of a later link.
  std::vector<LinkSource> sources;
};

Lineage explain_chain(const std::vector<StepResult>& links, const Dims& at, const Context& context);

/// The elements of the last output that an input element of one link feeds.
Influence trace_chain_forward(const std::vector<StepResult>& links, std::size_t link, int input,
                              const Dims& at, const Context& context);

/// Which of the elements that give the output at `at` is the one to follow: its namesake, or else the middle
/// one.
Dims element_to_follow(const std::vector<Box>& sources, const Dims& at);

}  // namespace fovea
