#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <functional>

#include "core/base/context.h"
#include "core/engine/lane.h"

namespace fovea::ui {

/// Work off the GUI thread, newest request first. The work must hold copies of what it needs; results come
/// back on the GUI thread, and never after `cancel` or destruction.
class Job : public QObject {
  Q_OBJECT

 public:
  using Post = std::function<void(std::function<void()>)>;

  /// A job with an `activity`, such as "Loading", shows in the status bar when it takes long.
  explicit Job(QString activity = {}, std::chrono::milliseconds grace = Lane::kDefaultGrace);
  ~Job() override;

  /// `work(context)` runs on the worker, and `done(result)` here.
  template <class Work, class Done>
  void start(Work work, Done done) {
    stream([work = std::move(work), done = std::move(done)](const Context& context, const Post& post) {
      post([done, result = work(context)] { done(result); });
    });
  }

  /// For work that has several results: `post` runs a function on the GUI thread.
  void stream(std::function<void(const Context&, const Post&)> work);
  void cancel();
  /// Cancels, and blocks until the work has really ended.
  void abandon() {
    cancel();
    lane_.wait_until_idle();
  }

  bool busy() const { return finished_ != requested_; }
  const QString& activity() const { return activity_; }
  qint64 milliseconds_waited() const { return waiting_.elapsed(); }
  float progress() const { return lane_.progress(); }

  static const std::vector<Job*>& all();
  static void set_thread_count(int threads);
  static Context base_context();

 signals:
  void failed(const QString& message);
  void cancelled();
  /// The newest request is done, has failed or was cancelled.
  void settled();

 private:
  QString activity_;
  QElapsedTimer waiting_;
  quint64 requested_ = 0;
  quint64 finished_ = 0;
  quint64 cancelled_ = 0;
  Lane lane_;  // Last, so that its thread ends before the rest goes.
};

}  // namespace fovea::ui
