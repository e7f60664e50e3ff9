#include "ui/widgets/file_dialog.h"

namespace fovea::ui {
namespace {

QFileDialog* make_file_dialog(QWidget* parent, const QString& title, const QString& filter) {
  auto* dialog = new QFileDialog(parent, title, {}, filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  return dialog;
}

}  // namespace

void ask_for_files(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& filter,
                   const std::function<void(const QStringList&)>& take) {
  QFileDialog* dialog = make_file_dialog(parent, title, filter);
  dialog->setFileMode(mode);
  dialog->setOption(QFileDialog::ShowDirsOnly, mode == QFileDialog::Directory);
  QObject::connect(dialog, &QFileDialog::filesSelected, parent, take, Qt::QueuedConnection);
  dialog->open();
}

void ask_where_to_save(QWidget* parent, const QString& title, const QString& name, const QString& filter,
                       const std::function<void(const QString&)>& take, bool replaces) {
  QFileDialog* dialog = make_file_dialog(parent, title, filter);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(name).suffix());
  dialog->setOption(QFileDialog::DontConfirmOverwrite, !replaces);
  dialog->selectFile(name);
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& chosen) {
    dialog->setDefaultSuffix(chosen.section("*.", -1).chopped(1));
  });
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, take, Qt::QueuedConnection);
  dialog->open();
}

}  // namespace fovea::ui
