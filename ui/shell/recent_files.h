#pragma once

#include <QFileInfo>
#include <QSettings>

namespace fovea::ui {

/// Workspaces and data files, the latest first.
inline QStringList recent_files() { return QSettings().value("recent").toStringList(); }

inline void note_recent_file(const QString& path) {
  constexpr int kMostRecent = 12;
  QStringList recent = recent_files();
  recent.removeAll(path);
  QSettings().setValue("recent", QStringList(path) + recent.mid(0, kMostRecent - 1));
}

}  // namespace fovea::ui
