#pragma once

#include <deque>

#include "ui/document/job.h"

namespace fovea::ui {

/// A job that does every request in turn, for work of which none may be skipped.
class JobQueue : public Job {
 public:
  explicit JobQueue(QString activity) : Job(std::move(activity)) {
    connect(this, &Job::cancelled, this, [this] { waiting_.clear(); });
    connect(this, &Job::settled, this, &JobQueue::start_next);
  }

  /// As `start`.
  template <class Work, class Done>
  void enqueue(Work work, Done done) {
    waiting_.emplace_back([this, work = std::move(work), done = std::move(done)] { start(work, done); });
    start_next();
  }

 private:
  void start_next() {
    if (busy() || waiting_.empty()) return;
    waiting_.front()();
    waiting_.pop_front();
  }

  std::deque<std::function<void()>> waiting_;
};

}  // namespace fovea::ui
