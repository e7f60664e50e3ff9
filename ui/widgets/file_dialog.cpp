#include "ui/widgets/file_dialog.h"

namespace fovea::ui {
namespace {

QFileDialog* make_file_dialog(QWidget* parent, const QString& title, const QString& filter) {
  auto* dialog = new QFileDialog(parent, title, {}, filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  return dialog;
}

void on_chosen(QFileDialog* dialog, const std::function<void(const Lines&)>& take) {
  // Qt's own dialog never emits urlsSelected, and only a URL keeps a name that is not UTF-8.
  QObject::connect(dialog, &QDialog::accepted, dialog, [=] {
    const Lines paths = local_paths(dialog->selectedUrls());
    if (!paths.empty())
      QMetaObject::invokeMethod(
          dialog->parent(), [=] { take(paths); }, Qt::QueuedConnection);
  });
}

}  // namespace

Lines local_paths(const QList<QUrl>& urls) {
  Lines paths;
  for (const QUrl& url : urls) {
    if (url.isLocalFile())
      paths.push_back(QByteArray::fromPercentEncoding(url.path(QUrl::FullyEncoded).toLatin1()).toStdString());
  }
  return paths;
}

void ask_for_files(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& filter,
                   const std::function<void(const Lines&)>& take) {
  QFileDialog* dialog = make_file_dialog(parent, title, filter);
  dialog->setFileMode(mode);
  dialog->setOption(QFileDialog::ShowDirsOnly, mode == QFileDialog::Directory);
  on_chosen(dialog, take);
  dialog->open();
}

void ask_where_to_save(QWidget* parent, const QString& title, const QString& name, const QString& filter,
                       const std::function<void(const std::filesystem::path&)>& take, bool replaces) {
  QFileDialog* dialog = make_file_dialog(parent, title, filter);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(name).suffix());
  dialog->setOption(QFileDialog::DontConfirmOverwrite, !replaces);
  dialog->selectFile(name);
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& chosen) {
    dialog->setDefaultSuffix(chosen.section("*.", -1).chopped(1));
  });
  on_chosen(dialog, [take](const Lines& paths) { take(paths[0]); });
  dialog->open();
}

}  // namespace fovea::ui
