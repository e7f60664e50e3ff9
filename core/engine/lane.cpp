#include "core/engine/lane.h"

#include <sys/resource.h>

#include "core/base/error.h"

namespace fovea {

constexpr int kNiceness = 5;

Lane::~Lane() {
  cancel();
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void Lane::submit(Job job) {
  const std::scoped_lock lock(mutex_);
  pending_ = std::move(job);
  if (running_) running_->give_way_at(started_ + grace_);
  if (!thread_.joinable()) thread_ = std::thread(&Lane::serve, this);
  changed_.notify_all();
}

void Lane::cancel() {
  const std::scoped_lock lock(mutex_);
  pending_ = nullptr;
  if (running_) running_->cancel();
  changed_.notify_all();
}

void Lane::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !running_ && !pending_; });
}

float Lane::progress() const {
  const std::scoped_lock lock(mutex_);
  return running_ ? running_->progress() : 0;
}

void Lane::serve() {
  // On Linux this applies to the calling thread, and so to the workers that help it. The GUI thread then
  // never waits behind the work. Failing to be nice harms nothing.
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closing_ || pending_; });
    if (closing_) return;
    Job job = std::exchange(pending_, nullptr);
    JobControl control;
    running_ = &control;
    started_ = JobControl::Clock::now();
    lock.unlock();
    try {
      job(control);
    } catch (const Cancelled&) {
      // Whoever stopped the job already knows.
    }
    job = nullptr;
    lock.lock();
    running_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace fovea
