#pragma once

#include <QWidget>

#include "ui/document/session.h"
#include "ui/files/importer.h"
#include "ui/storage/migration.h"

namespace fovea::ui {

/// Reads a source again in another way, and offers that where an old workspace keeps a worse reading.
class Rereader : public QObject {
  Q_OBJECT
 public:
  Rereader(Session& session, Importer& importer, QWidget* window);

  void ask(NodeId tensor);
  void offer(const OldReadings& old);

 signals:
  void failed(const QString& message);

 private:
  void read_again(LoadedTensor source, const Choices& choices);
  void match_by_name(NodeId step);

  Session& session_;
  Importer& importer_;
  QWidget* window_;
  Job job_{tr("Reading")};
};

}  // namespace fovea::ui
