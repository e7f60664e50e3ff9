#pragma once

#include <QFileDialog>
#include <QMimeData>
#include <QWidget>

#include "ui/document/job_queue.h"
#include "ui/document/session.h"
#include "ui/files/loading.h"

namespace fovea::ui {

/// Loads files and pasted data into the document, in the order given and off the GUI thread.
class Importer : public QObject {
  Q_OBJECT

 public:
  Importer(Session& session, QWidget* window);

  /// See `load_references`.
  void open(const Lines& references, const FileReading& reading = {},
            Joining joining = Joining::three_or_more);
  /// Selects it instead if it is loaded already.
  void open_entry(const std::string& path, const std::string& name);
  void ask_for_any(QFileDialog::FileMode mode = QFileDialog::ExistingFiles);
  /// Asks for a file of locations for the selected glimpse step or images.
  void ask_for_locations();
  /// Asks for a file and its type and shape, for a dump whose bytes pass for text.
  void ask_for_dump();
  /// The sample photos, as the start of the history.
  void open_samples();

  static bool accepts(const QMimeData& data);
  void import(const QMimeData& data);

 signals:
  void started();
  void failed(const QString& message);
  void listed(const Catalogue& catalogue);
  void workspace_found(const std::string& path);

 private:
  void take(const Loaded& loaded);
  /// Says what failed or was set aside, and asks about what has two readings. `retry` gets the answers.
  void announce(const Loaded& loaded, const std::function<void(const Doubtful&, const Choices&)>& retry);
  void open_locations(const std::string& path, const Choices& choices, NodeId target);
  void add(const std::vector<LoadedTensor>& tensors);
  void offer_as_companion(NodeId target, NodeId tensor, bool came_together);
  void add_locations(const Loaded& loaded, NodeId target);
  void offer_other_joining(const std::vector<NodeId>& added);
  void offer_comparison(NodeId first, NodeId second);
  void describe_dump(const std::string& path, Index bytes);
  void report(const std::optional<Error>& error);

  Session& session_;
  Document& document_ = session_.document;
  QWidget* window_;
  JobQueue queue_{tr("Loading")};
};

}  // namespace fovea::ui
