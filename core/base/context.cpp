#include "core/base/context.h"

#include <sched.h>

#include <chrono>
#include <mutex>
#include <unsupported/Eigen/CXX11/ThreadPool>

#include <pthread.h>
#include <sys/resource.h>
#include <atomic>
#include <map>
#include <utility>
#include "core/base/chunk_queue.h"
#include "core/base/error.h"
#include "core/base/job_control.h"
#include "core/base/job_pace.h"

namespace fovea {
namespace {

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::atomic<Index> jobs_shared = 0;

void await_job_after(Index seen) {
  const auto until = std::chrono::steady_clock::now() + kAwakeAfterJob;
  while (jobs_shared == seen && std::chrono::steady_clock::now() < until) {
  }
}

struct Workers {
  std::mutex mutex;
  std::map<int, std::shared_ptr<Eigen::ThreadPool>>
      pools;  ///< By niceness, which a thread takes from its maker.
};

// A forked child has none of the threads, so it must neither use nor join them: it starts afresh.
std::shared_ptr<Eigen::ThreadPool> pool_of_at_least(int threads) {
  static Workers workers;
  [[maybe_unused]] static const int kRegistered =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&workers); });
  thread_local const int kNiceness = getpriority(PRIO_PROCESS, 0);
  const std::scoped_lock lock(workers.mutex);
  std::shared_ptr<Eigen::ThreadPool>& pool = workers.pools[kNiceness];
  if (!pool || pool->NumThreads() < threads) pool = std::make_shared<Eigen::ThreadPool>(threads);
  return pool;
}

}  // namespace

int Context::thread_count() const {
  static const int kCores = usable_cores();
  return threads > 0 ? threads : kCores;
}

void Context::check() const {
  if (!control) return;
  control->poll();
  const bool gives_way = patience == Patience::none
                             ? control->overtaken()
                             : patience == Patience::within_grace && control->overdue();
  if (gives_way || control->cancelled()) throw Cancelled();
}

void Context::report(double share) const {
  if (control && reports_progress) control->set_progress(static_cast<float>(share));
}

Context Context::unreported() const {
  Context quiet = *this;
  quiet.reports_progress = false;
  return quiet;
}

Context Context::in_order() const {
  Context serial = *this;
  serial.threads = 1;
  return serial;
}

Context Context::to_the_end() const {
  Context patient = *this;
  patient.patience = Patience::to_the_end;
  return patient;
}

Context Context::giving_way_at_once() const {
  Context yielding = *this;
  yielding.patience = Patience::none;
  return yielding;
}

void Context::for_chunks(Index count, Index grain, const std::function<void(Range)>& work) const {
  const Index chunks = ceil_div(count, grain);

  const auto run = [&](Index chunk) {
    check();
    work({chunk * grain, std::min(count, (chunk + 1) * grain)});
  };
  if (chunks <= 1 || thread_count() == 1) {
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      if (chunks > 1) report(static_cast<double>(chunk) / static_cast<double>(chunks));
      run(chunk);
    }
    return;
  }
  auto start = JobPace::Clock::now();
  JobPace pace(work.target_type(), start);
  Index done = 0;
  for (; done < chunks && !pace.is_worth_sharing(chunks - done); ++done) {
    run(done);
    const auto end = JobPace::Clock::now();
    pace.note(1, std::exchange(start, end), end);
  }
  if (done == chunks) return;
  const int shares = static_cast<int>(std::min<Index>(thread_count(), chunks - done));
  // Reports pass between the cores' caches, which a short chunk would notice.
  const Index between_reports = std::max<Index>(4, chunks / 256);
  std::shared_ptr<ChunkQueue> queue;
  queue = std::make_shared<ChunkQueue>(chunks - done, shares, [&](Index chunk) {
    if (chunk % between_reports == 0) report(queue->part_started());
    run(done + chunk);
  });
  const auto pool = pool_of_at_least(thread_count() - 1);
  const Index number = ++jobs_shared;
  for (int i = 1; i < shares; ++i) {
    pool->Schedule([queue, number, workers = pool.get()] {
      queue->drain(workers->CurrentThreadId() + 1);
      await_job_after(number);
    });
  }
  start = JobPace::Clock::now();
  const Index taken = queue->drain(0);
  pace.note(taken, start, JobPace::Clock::now());
  queue->finish();
}

}  // namespace fovea
