#pragma once

#include <QSettings>

#include "core/base/text.h"

namespace fovea::ui {

/// Workspaces and data files, the latest first.
inline Lines recent_files() {
  Lines paths;
  for (const QVariant& path : QSettings().value("recent").toList())
    paths.push_back(path.toByteArray().toStdString());
  return paths;
}

inline void note_recent_file(const std::string& path) {
  constexpr int kMostRecent = 12;
  QVariantList recent = {QByteArray::fromStdString(path)};
  for (const std::string& earlier : recent_files()) {
    if (earlier != path && recent.size() < kMostRecent) recent << QByteArray::fromStdString(earlier);
  }
  QSettings().setValue("recent", recent);
}

}  // namespace fovea::ui
