#pragma once

#include <QFileDialog>
#include <functional>

// File dialogs that return at once and call back.
namespace fovea::ui {

void ask_for_files(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& filter,
                   const std::function<void(const QStringList&)>& take);

/// Offers `name`, whose ending is the default; a chosen filter brings its own. Unless it `replaces`, an
/// existing file is taken without a question.
void ask_where_to_save(QWidget* parent, const QString& title, const QString& name, const QString& filter,
                       const std::function<void(const QString&)>& take, bool replaces = true);

}  // namespace fovea::ui
