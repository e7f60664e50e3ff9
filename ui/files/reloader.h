#pragma once

#include <QTimer>

#include "ui/document/job.h"
#include "ui/document/session.h"

namespace fovea::ui {

/// Loads a tensor again once its file has changed and the writer has finished. It polls, since a mounted
/// folder sends no notice of what another machine writes.
class Reloader : public QObject {
  Q_OBJECT

 public:
  explicit Reloader(Session& session);

 signals:
  void reloaded(const QString& name);
  void failed(const QString& message);

 private:
  /// What the last poll saw of a file that differs from its tensor.
  struct Sighting {
    std::optional<FileStamp> stamp;
    int polls = 0;
  };

  struct Poll {
    std::map<NodeId, Sighting> sightings;
    std::vector<LoadedTensor> fresh;
    Lines failures;
  };

  static Poll poll(const std::vector<LoadedTensor>& tensors, const std::map<NodeId, Sighting>& earlier,
                   const Context& context);

  Session& session_;
  std::map<NodeId, Sighting> sightings_;
  QTimer timer_;
  Job job_;
};

}  // namespace fovea::ui
