#pragma once

#include <QFileDialog>
#include <filesystem>
#include <functional>

#include "core/base/text.h"

// File dialogs that return at once and call back. Paths are bytes, since not every name is UTF-8.
namespace fovea::ui {

void ask_for_files(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& filter,
                   const std::function<void(const Lines&)>& take);

/// Offers `name`, whose ending is the default; a chosen filter brings its own. Unless it `replaces`, an
/// existing file is taken without a question.
void ask_where_to_save(QWidget* parent, const QString& title, const QString& name, const QString& filter,
                       const std::function<void(const std::filesystem::path&)>& take, bool replaces = true);

/// The paths of those that are local files.
Lines local_paths(const QList<QUrl>& urls);

}  // namespace fovea::ui
