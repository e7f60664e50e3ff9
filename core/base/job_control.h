#pragma once

#include <atomic>
#include <chrono>
#include <functional>

namespace fovea {

/// What a running job and the thread that started it tell each other.
class JobControl {
 public:
  using Clock = std::chrono::steady_clock;

  JobControl() = default;
  /// `poll` runs at each check, on whichever thread makes it, and may cancel.
  explicit JobControl(std::function<void()> poll) : poll_(std::move(poll)) {}
  void poll() const {
    if (poll_) poll_();
  }

  void cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }

  /// A newer request waits: stop unless done by `deadline`.
  void give_way_at(Clock::time_point deadline) { deadline_ = deadline; }
  bool overtaken() const { return deadline_.load() != Clock::time_point::max(); }
  bool overdue() const { return overtaken() && Clock::now() >= deadline_.load(); }

  /// The share of the current pass that is done, from 0 to 1.
  float progress() const { return progress_; }
  void set_progress(float share) { progress_ = share; }

 private:
  std::function<void()> poll_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::atomic<float> progress_ = 0;
};

}  // namespace fovea
