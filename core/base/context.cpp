#include "core/base/context.h"

#include <sched.h>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <unsupported/Eigen/CXX11/ThreadPool>
#include <utility>

#include <pthread.h>
#include "core/base/error.h"
#include "core/base/job_control.h"

namespace fovea {
namespace {

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::atomic<Index> jobs_shared = 0;

// Waking a thread takes longer than many a job, and one job is often followed by another.
void await_job_after(Index seen) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(60);
  while (jobs_shared == seen && std::chrono::steady_clock::now() < until) {
  }
}

struct Workers {
  std::mutex mutex;
  std::shared_ptr<Eigen::ThreadPool> pool;
};

// A forked child has none of the threads, so it must neither use nor join them: it starts afresh.
std::shared_ptr<Eigen::ThreadPool> pool_of_at_least(int threads) {
  static Workers workers;
  [[maybe_unused]] static const int kRegistered =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&workers); });
  const std::scoped_lock lock(workers.mutex);
  if (!workers.pool || workers.pool->NumThreads() < threads)
    workers.pool = std::make_shared<Eigen::ThreadPool>(threads);
  return workers.pool;
}

// Helpers that start late find no chunk left, so the caller never waits for a busy pool.
class ChunkQueue {
 public:
  ChunkQueue(Index chunks, std::function<void(Index)> run) : chunks_(chunks), run_(std::move(run)) {}

  void drain() {
    for (Index chunk = next_++; chunk < chunks_; chunk = next_++) {
      Index settled = 1;
      try {
        run_(chunk);
      } catch (...) {
        settled += std::max<Index>(0, chunks_ - next_.exchange(chunks_));
        const std::scoped_lock lock(mutex_);
        // The earliest failure wins, so that a refusal does not depend on timing.
        if (chunk < failed_chunk_) {
          failed_chunk_ = chunk;
          failure_ = std::current_exception();
        }
      }
      if (settled_.fetch_add(settled) + settled == chunks_) settled_.notify_one();
    }
  }

  void wait() {
    // The last chunks of a small job end sooner than a sleeping thread would wake.
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    for (int turn = 1; settled_ != chunks_ && std::chrono::steady_clock::now() < until; ++turn) {
      if (turn % 512 == 0) std::this_thread::yield();
    }
    for (Index seen = settled_; seen != chunks_; seen = settled_) settled_.wait(seen);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  Index chunks_;
  std::function<void(Index)> run_;
  std::atomic<Index> next_ = 0;
  std::atomic<Index> settled_ = 0;
  std::mutex mutex_;
  Index failed_chunk_ = kMaxIndex;
  std::exception_ptr failure_;
};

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
  if (count > 0 && count <= grain) {
    check();
    return work({0, count});
  }
  const Index chunks = ceil_div(count, grain);
  const auto queue = std::make_shared<ChunkQueue>(chunks, [&](Index chunk) {
    check();
    report(static_cast<double>(chunk) / static_cast<double>(chunks));
    work({chunk * grain, std::min(count, (chunk + 1) * grain)});
  });
  const int helpers = static_cast<int>(std::min<Index>(thread_count(), chunks)) - 1;
  const auto pool = helpers > 0 ? pool_of_at_least(thread_count() - 1) : nullptr;
  const Index number = helpers > 0 ? ++jobs_shared : 0;
  for (int i = 0; i < helpers; ++i) {
    pool->Schedule([queue, number] {
      queue->drain();
      await_job_after(number);
    });
  }
  queue->drain();
  queue->wait();
}

}  // namespace fovea
