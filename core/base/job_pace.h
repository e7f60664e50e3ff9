#pragma once

#include <chrono>
#include <typeinfo>
#include "core/base/basics.h"

namespace fovea {

/// How long a worker stays awake after a job, since one is often followed by another.
inline constexpr std::chrono::microseconds kAwakeAfterJob{60};

/// Tells whether other threads would help with a job, from how long chunks of its kind last took on this
/// thread. Only who runs a chunk depends on it, so no result does.
class JobPace {
 public:
  using Clock = std::chrono::steady_clock;

  /// `kind` is the type of the job's function. A kind that is new counts as slow.
  JobPace(const std::type_info& kind, Clock::time_point now);

  bool is_worth_sharing(Index chunks_left) const;
  void note(Index chunks, Clock::time_point start, Clock::time_point end);

 private:
  std::chrono::duration<double>& chunk_time_;
};

}  // namespace fovea
