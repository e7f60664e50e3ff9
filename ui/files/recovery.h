#pragma once

#include <QLockFile>
#include <QTimer>

#include "ui/files/workspace_saver.h"

namespace fovea::ui {

/// Keeps a copy of unsaved work, and offers the copies that a crash has left behind.
class Recovery : public QObject {
  Q_OBJECT

 public:
  Recovery(Session& session, WorkspaceSaver& saver);

  static QString folder();
  /// Offers the newest copy that no running window owns; each answer brings the next.
  void offer();
  /// For a window that closes on purpose.
  void drop_copy();

 signals:
  void failed(const QString& message);

 private:
  void schedule();
  void write_copy();
  void forget_found();

  Session& session_;
  WorkspaceSaver& saver_;
  QString path_;
  QLockFile lock_;
  QString found_;
  std::unique_ptr<QLockFile> found_lock_;
  bool is_recovering_ = false;
  bool has_complained_ = false;
  QTimer timer_;
  Job job_;
};

}  // namespace fovea::ui
