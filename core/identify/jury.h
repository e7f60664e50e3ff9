#pragma once

#include <mutex>
#include <set>

#include "core/identify/endings.h"
#include "core/identify/identify.h"

namespace fovea {

/// Runs guesses, compares them with the observed tensor, and keeps those that match or come near.
class Jury {
 public:
  Jury(const Mystery& mystery, const Context& context);

  const Observation& seen() const { return seen_; }

  /// One that an op refuses is simply wrong. Its `result` is worked out unless it is given.
  void hear(const Trial& trial, Tensor result = {});

  /// Whether something leaves only a little unexplained.
  bool is_near() const {
    return !matches_.empty() ||
           std::ranges::any_of(others_, [](const Heard& heard) { return heard.ending.distance() < 0.1; });
  }

  /// Whether something matches with no more excuse than ties in a rounding.
  bool is_convinced() const { return !matches_.empty() && leniency_ <= Leniency::ties; }

  Verdict verdict() const;

 private:
  struct Heard {
    Trial trial;
    Ending ending;
    Difference difference;
    bool excuses_noise = false;

    Recipe recipe() const { return trial.steps + ending.steps; }
  };

  void confirm(const Trial& trial, const Tensor& result, const Ending& ending);
  bool differs_only_at_ties(const Heard& heard, const Tensor& whole) const;
  void keep_match(const Heard& heard, Leniency leniency);
  Finding finding_of(const Heard& heard) const;
  std::vector<Finding> ranked_matches() const;
  void add_nearest(Verdict& verdict) const;
  std::string leftover_of(const Heard& heard) const;

  Tensor input_;
  Observation seen_;
  Context context_;
  std::set<std::string> tried_;
  std::vector<Heard> matches_;
  Leniency leniency_ = Leniency::unseeded_noise;  ///< That of the matches.
  std::vector<Heard> others_;
};

}  // namespace fovea
