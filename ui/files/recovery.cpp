#include "ui/files/recovery.h"

#include <QDir>
#include <QLocale>
#include <QStandardPaths>
#include <QUuid>

namespace fovea::ui {

QString Recovery::folder() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/fovea/recovery";
}

Recovery::Recovery(Session& session, WorkspaceSaver& saver)
    : session_(session),
      saver_(saver),
      path_(folder() + "/" + QUuid::createUuid().toString(QUuid::Id128) + ".fovea"),
      lock_(path_ + ".lock") {
  timer_.setSingleShot(true);
  connect(&timer_, &QTimer::timeout, this, &Recovery::write_copy);
  connect(&session.document.history(), &QUndoStack::indexChanged, this, &Recovery::schedule);
  connect(&session.document.history(), &QUndoStack::cleanChanged, this, &Recovery::schedule);
  connect(&saver, &WorkspaceSaver::opened, this, [this](const OpenedWorkspace& opened) {
    is_recovering_ = opened.file.path == found_.toStdString();
    if (is_recovering_) session_.prompts.withdraw("recovery");
  });
  connect(&job_, &Job::failed, this, [this](const QString& message) {
    if (!std::exchange(has_complained_, true))
      emit failed(tr("Unsaved work could not be recovered after a crash. %1").arg(message));
  });
}

void Recovery::schedule() {
  // Pasted data is written again each time, so more of it waits longer.
  constexpr Index kBytesAMillisecond = 10000;
  Index kept = 0;
  for (const LoadedTensor& loaded : session_.document.workspace().tensors)
    kept += loaded.origin ? 0 : loaded.tensor.byte_size();
  if (!timer_.isActive())
    timer_.start(static_cast<int>(std::min<Index>(1000 + kept / kBytesAMillisecond, 60000)));
}

void Recovery::write_copy() {
  if (saver_.is_saving() || job_.busy()) return schedule();
  if (!saver_.has_unsaved_work()) return drop_copy();
  if (!lock_.isLocked() && QDir().mkpath(folder())) {
    QFile::setPermissions(folder(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    lock_.tryLock();
  }
  job_.start(
      [path = path_, snapshot = session_.snapshot(), original = saver_.file()](const Context& context) {
        write_workspace(snapshot, path.toStdString(), context, original);
        return path;
      },
      [this](const QString& /*path*/) {
        // Only now is the recovered work safe without the copy that it came from.
        if (is_recovering_) forget_found();
      });
}

void Recovery::drop_copy() {
  timer_.stop();
  job_.abandon();
  QFile::remove(path_);
  if (is_recovering_) forget_found();
}

void Recovery::forget_found() {
  is_recovering_ = false;
  QFile::remove(found_);
  offer();
}

void Recovery::offer() {
  found_lock_.reset();
  for (const QFileInfo& copy : QDir(folder()).entryInfoList({"*.fovea"}, QDir::Files, QDir::Time)) {
    auto lock = std::make_unique<QLockFile>(copy.filePath() + ".lock");
    // Stale only once its process is gone, however old it is.
    lock->setStaleLockTime(0);
    if (!lock->tryLock()) continue;
    found_ = copy.filePath();
    found_lock_ = std::move(lock);
    return session_.prompts.ask(
        "recovery",
        {tr("Fovea did not close properly, and has kept the unsaved work of %1.")
             .arg(QLocale().toString(copy.lastModified(), QLocale::ShortFormat)),
         {{tr("Recover"), [this] { saver_.open(found_.toStdString(), WorkspaceSaver::Kind::recovered); }},
          {tr("Delete it"), [this] { forget_found(); }}},
         {},
         true});
  }
}

}  // namespace fovea::ui
