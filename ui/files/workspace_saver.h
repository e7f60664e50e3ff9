#pragma once

#include <QMessageBox>
#include <QWidget>

#include "ui/document/job_queue.h"
#include "ui/storage/workspace_file.h"

namespace fovea::ui {

/// Opens and saves the window's workspace, and sees that no work is dropped unasked.
class WorkspaceSaver : public QObject {
  Q_OBJECT

 public:
  enum class Kind { own_file, example, recovered };

  WorkspaceSaver(Session& session, std::vector<const Backend*> backends, QWidget* window);

  /// Empty until the workspace has a file.
  const std::filesystem::path& path() const { return session_.document.file(); }
  KnownFile file() const { return {path(), stamp_}; }
  bool has_unsaved_work() const { return !session_.document.history().isClean(); }
  bool is_saving() const { return saving_.busy(); }

  void start_afresh();
  void open(const std::filesystem::path& path, Kind kind = Kind::own_file);
  /// `then` runs once the file is written, and not at all otherwise.
  void save(const std::function<void()>& then = {});
  void save_as(const std::function<void()>& then = {});
  /// Runs `then` at once if nothing is unsaved, and otherwise when the user has saved or given it up.
  void once_safe(const std::function<void()>& then);

 signals:
  void failed(const QString& message);
  void saved(const QString& path);
  void opened(const OpenedWorkspace& workspace);

 private:
  QMessageBox* make_question(const QString& title, const QString& text, QMessageBox::StandardButtons answers);
  void write(const std::filesystem::path& path, const std::function<void()>& then);
  void show(Kind kind, OpenedWorkspace workspace);
  void take_file(const KnownFile& file);

  Session& session_;
  std::vector<const Backend*> backends_;
  QWidget* window_;
  std::optional<FileStamp> stamp_;  ///< Of the file as this window last knew it.
  std::function<void()> after_saving_;
  JobQueue saving_{tr("Saving")};
  Job opening_{tr("Opening")};
};

}  // namespace fovea::ui
