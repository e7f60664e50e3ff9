#pragma once

#include <QWidget>

#include "ui/storage/workspace_file.h"

namespace fovea::ui {

/// Offers to find the sources that a workspace lacks.
class Relinker : public QObject {
  Q_OBJECT

 public:
  Relinker(Session& session, QWidget* window);

  /// The selected tensor if it has a file and nothing else is missing; null if there is nothing to relink.
  const LoadedTensor* candidate() const;
  /// Asks for the candidate's file. Other missing sources are looked for beside it.
  void ask();

 signals:
  void relinked();
  void failed(const QString& message);

 private:
  void remind();
  void link(const LoadedTensor& chosen, const std::filesystem::path& path);

  Session& session_;
  QWidget* window_;
  Lines missing_;
  Job job_{tr("Relinking")};
};

}  // namespace fovea::ui
