#pragma once

#include <QLockFile>
#include <QSocketNotifier>
#include <QTimer>
#include <list>
#include <thread>

#include "core/base/job_control.h"
#include "ui/live/message.h"

namespace fovea::ui {

/// Takes messages on a local socket that only this user can open. One window listens at a time, and another
/// takes over when it closes.
class Listener : public QObject {
  Q_OBJECT

 public:
  /// Both run on the GUI thread. `take` throws to refuse. A sender gets its answer once `is_ready`, and
  /// meanwhile drops frames.
  Listener(std::function<void(const Message&)> take, std::function<bool()> is_ready);
  ~Listener() override;

  static QString folder();

 signals:
  void failed(const QString& message);

 private:
  struct Connection {
    int socket;
    std::atomic<bool> ended = false;
    std::jthread reader;
  };

  void try_to_listen();
  void accept_sender();
  void serve(int socket);

  std::function<void(const Message&)> take_;
  std::function<bool()> is_ready_;
  QLockFile lock_;
  QTimer retry_;
  QSocketNotifier notifier_{QSocketNotifier::Read};
  JobControl control_;
  std::list<Connection> connections_;
};

}  // namespace fovea::ui
