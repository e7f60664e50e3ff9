#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/op/call.h"

namespace fovea {

/// What is known of a result from elsewhere, for an op to propose how it could have been made.
struct Clues {
  Tensor observed;
  std::vector<Tensor> inputs;  ///< In the op's order; null where one was not given.
  Arguments fixed;             ///< These replace whatever a candidate says.
  Context context;

  bool allows(const std::string& name, const std::string& text) const {
    return !fixed.contains(name) || lower_case(fixed.at(name)) == text;
  }
};

/// A guess. It counts for nothing until it has been run and compared.
struct Candidate {
  Arguments arguments;
  std::vector<Tensor> inputs;  ///< Replace those of the clues, if there are any.
  std::string remark;          ///< Goes into the summary: "with x and y swapped".
};

/// How an op takes part in `identify`.
struct Identification {
  std::function<std::vector<Candidate>(const Clues&)> candidates;
  /// One sentence, less its full stop.
  std::function<std::string(const Call&)> summary;
  /// What input would separate several matches of this op.
  std::string telling_input;
  /// For a result that holds noise which no seed can reproduce: the result with those cells taken from
  /// `observed`, if they are plausible. Optional.
  std::function<Tensor(const Call&, const Tensor& result, const Tensor& observed)> with_observed_noise;
  /// Near relatives of the op that explain the observation. Optional.
  std::function<Lines(const Clues&)> notes;
};

}  // namespace fovea
