#pragma once

#include <QWidget>
#include <filesystem>

#include "core/io/files_read.h"
#include "ui/canvas/canvas.h"
#include "ui/document/job_queue.h"
#include "ui/document/session.h"

namespace fovea::ui {

/// Asks for file names and writes results and views, off the GUI thread.
class Exporter : public QObject {
  Q_OBJECT

 public:
  Exporter(Session& session, QWidget* window);

  /// Both write the selected step's output, or the selected tensor.
  void export_array();
  void export_images();
  void export_figure(bool animated);
  void export_locations();
  /// The values that were edited within the selected step, such as its offsets.
  void export_edited_input();
  std::optional<int> edited_input() const;
  void export_error_map();
  void export_report(const std::string& junit, const std::shared_ptr<FilesRead>& suites);
  /// Adds the selected step to a suite, with the result of `reference` as what is expected.
  void save_test_case();
  void write_revealing_cases();

  void copy_view(Canvas& canvas);

  bool is_writing() const { return queue_.busy(); }
  /// Runs `then` once every export is complete. Meanwhile it offers to stop them, or to give `then` up, which
  /// a failure does too.
  void once_written(const std::function<void()>& then);

 signals:
  void done(const QString& message);
  void failed(const QString& message);

 private:
  using Writer = std::function<void(const std::filesystem::path&, const Context&)>;

  void ask_and_write(const QString& name, const QString& filter, const Writer& write, bool replaces = true);
  /// Null, and reported, unless it is up to date.
  Tensor selected_values();
  QString selected_name() const;

  Session& session_;
  QWidget* window_;
  std::function<void()> after_writing_;
  JobQueue queue_{tr("Exporting")};
};

}  // namespace fovea::ui
