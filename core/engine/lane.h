#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "core/base/job_control.h"

namespace fovea {

/// A thread with one running job and one pending job, which the next request replaces.
class Lane {
 public:
  /// A job may end by throwing Cancelled, and must not throw anything else.
  using Job = std::function<void(JobControl&)>;

  /// A job that has been overtaken may still run until it is this old. Stopping it at once would show
  /// nothing until a drag ends.
  static constexpr std::chrono::milliseconds kDefaultGrace{100};

  explicit Lane(std::chrono::milliseconds grace = kDefaultGrace) : grace_(grace) {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();

  void submit(Job job);
  /// Stops the running job between chunks, and drops the pending one.
  void cancel();
  void wait_until_idle();
  float progress() const;

 private:
  void serve();

  std::chrono::milliseconds grace_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Job pending_;
  JobControl* running_ = nullptr;
  JobControl::Clock::time_point started_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace fovea
