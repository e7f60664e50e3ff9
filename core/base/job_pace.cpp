#include "core/base/job_pace.h"

#include <array>

namespace fovea {

namespace {

// Waking a thread costs the caller some 10 µs, and help comes 30 µs later.
constexpr std::chrono::microseconds kWorthWaking{50};

struct KnownKind {
  const std::type_info* kind = nullptr;
  std::chrono::duration<double> chunk_time{};
};

struct RecentJobs {
  std::array<KnownKind, 61> kinds;
  JobPace::Clock::time_point last_end;
  JobPace::Clock::duration unbroken_work{};  ///< With no pause in which a worker would have gone to sleep.
};

thread_local RecentJobs recent_jobs;

std::chrono::duration<double>& chunk_time_of(const std::type_info& kind) {
  KnownKind& known = recent_jobs.kinds[reinterpret_cast<std::uintptr_t>(&kind) % recent_jobs.kinds.size()];
  if (known.kind != &kind) known = {&kind, kWorthWaking};
  return known.chunk_time;
}

}  // namespace

JobPace::JobPace(const std::type_info& kind, Clock::time_point now) : chunk_time_(chunk_time_of(kind)) {
  if (now - recent_jobs.last_end > kAwakeAfterJob) recent_jobs.unbroken_work = {};
}

bool JobPace::is_worth_sharing(Index chunks_left) const {
  const auto left = chunk_time_ * static_cast<double>(chunks_left);
  return chunks_left > 1 && left + recent_jobs.unbroken_work >= kWorthWaking;
}

void JobPace::note(Index chunks, Clock::time_point start, Clock::time_point end) {
  if (chunks > 0) chunk_time_ = std::chrono::duration<double>(end - start) / static_cast<double>(chunks);
  recent_jobs.unbroken_work += end - start;
  recent_jobs.last_end = end;
}

}  // namespace fovea
