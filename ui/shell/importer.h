#pragma once

#include <QMimeData>
#include <deque>

#include "ui/document/document.h"
#include "ui/document/job.h"

namespace fovea::ui {

/// Loads files and pasted data into the document, in the order given and off the GUI thread.
class Importer : public QObject {
  Q_OBJECT

 public:
  explicit Importer(Document& document);

  /// Each is `FILE` or `FILE:NAME`, a literal or a pattern.
  void open(const QStringList& references);
  /// The sample photos, as the start of the history.
  void open_samples();

  static bool accepts(const QMimeData& data);
  void import(const QMimeData& data);

 signals:
  void started();
  void failed(const QString& message);

 private:
  struct Loaded {
    std::vector<LoadedTensor> tensors;
    Lines failures;
  };
  using Request = std::function<Loaded(const Context&)>;

  static Loaded load(const std::string& reference, const Context& context);
  void enqueue(Request request);
  void start_next();
  void add(const Loaded& loaded);

  Document& document_;
  std::deque<Request> queue_;
  Job job_{tr("Loading")};
};

}  // namespace fovea::ui
