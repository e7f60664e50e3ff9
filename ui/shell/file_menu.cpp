#include "ui/shell/file_menu.h"

#include <QMenuBar>

#include <QCoreApplication>
#include "core/io/resources.h"
#include "ui/files/recent_files.h"
#include "ui/shell/main_window.h"
#include "ui/storage/field.h"
#include "ui/views/placement/generate_dialog.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialog.h"

namespace fovea::ui {
namespace {

class FileMenus {
  Q_DECLARE_TR_FUNCTIONS(FileMenus)

 public:
  static QAction* add_opening(MainWindow& window, QMenu& menu) {
    const auto ask = [&window](QFileDialog::FileMode mode) { window.importer().ask_for_any(mode); };
    menu.addAction(tr("&New"), QKeySequence::New, &window.saver(), &WorkspaceSaver::start_afresh);
    QAction* open =
        menu.addAction(tr("&Open…"), QKeySequence::Open, &window, [=] { ask(QFileDialog::ExistingFiles); });
    menu.addAction(tr("Open a &folder as a batch…"), &window, [=] { ask(QFileDialog::Directory); });
    menu.addAction(tr("Open a headerless &dump…"), &window.importer(), &Importer::ask_for_dump);
    QMenu* recent = menu.addMenu(tr("Open &recent"));
    QObject::connect(recent, &QMenu::aboutToShow, recent, [recent, &window] {
      recent->clear();
      for (const std::string& path : recent_files())
        recent->addAction(qs(path).replace('&', "&&"), &window,
                          [path, &window] { window.importer().open({path}); });
      if (recent->isEmpty()) recent->addAction(tr("Nothing yet"))->setEnabled(false);
    });
    menu.addAction(tr("Open sa&mples"), &window.importer(), &Importer::open_samples);
    QAction* relink = menu.addAction(tr("Relin&k…"), &window.relinker(), &Relinker::ask);
    const Document* document = &window.session().document;
    QAction* reread = menu.addAction(tr("Chan&ge reading…"), &window,
                                     [=, &window] { window.rereader().ask(document->current()); });
    QObject::connect(document, &Document::changed, relink, [=, &window] {
      const LoadedTensor* selected = document->workspace().tensor(document->current());
      relink->setEnabled(window.relinker().candidate() != nullptr);
      reread->setEnabled(selected && selected->origin);
    });
    return open;
  }

  static void add_locations(MainWindow& window, QMenu& parent) {
    QMenu* menu = parent.addMenu(tr("&Locations"));
    menu->addAction(tr("&Load locations…"), QKeySequence("Ctrl+L"), &window.importer(),
                    &Importer::ask_for_locations);
    const QList<QAction*> for_glimpses = {
        menu->addAction(tr("&Generate locations…"), &window,
                        [&window] { GenerateDialog::open_on(window.session(), &window); }),
        menu->addAction(tr("&Save locations…"), &window.exporter(), &Exporter::export_locations)};
    QObject::connect(menu, &QMenu::aboutToShow, menu, [=, &window] {
      for (QAction* action : for_glimpses) action->setEnabled(window.session().glimpses.active());
    });
  }

  static QMenu* add_exports(MainWindow& window, QMenu& parent) {
    QMenu* menu = parent.addMenu(tr("&Export"));
    Exporter* exporter = &window.exporter();
    menu->addAction(tr("&Figure…"), QKeySequence("Ctrl+Alt+E"), exporter,
                    [=] { exporter->export_figure(false); });
    menu->addAction(tr("&Animation…"), exporter, [=] { exporter->export_figure(true); });
    menu->addAction(tr("&Copy view"), QKeySequence("Ctrl+Shift+C"), exporter,
                    [=, &window] { exporter->copy_view(window.active_canvas()); });
    menu->addSeparator();
    menu->addAction(tr("Output as .&npy…"), QKeySequence("Ctrl+E"), exporter, &Exporter::export_array);
    menu->addAction(tr("Output as &PNG or TIFF…"), QKeySequence("Ctrl+Shift+E"), exporter,
                    &Exporter::export_images);
    QAction* edited = menu->addAction(tr("&Edited input as .npy…"), exporter, &Exporter::export_edited_input);
    QObject::connect(menu, &QMenu::aboutToShow, menu,
                     [=] { edited->setEnabled(exporter->edited_input().has_value()); });
    return menu;
  }

  static void list_examples(MainWindow& window, QMenu& menu) {
    QFileInfoList files = QDir(qs(shipped_path("examples"))).entryInfoList({"*.fovea"}, QDir::Files);
    std::ranges::sort(files, {},
                      [](const QFileInfo& file) { return file.fileName().section('-', 0, 0).toInt(); });
    for (const QFileInfo& file : files) {
      const auto json = nlohmann::json::parse(read_whole_file(file.filePath().toStdString()), nullptr, false);
      const Field root(json.is_object() ? &json : nullptr);
      QAction* action = menu.addAction(root["figure"]["title"].qtext(file.baseName()), &window,
                                       [&window, path = file.filePath().toStdString()] {
                                         window.saver().open(path, WorkspaceSaver::Kind::example);
                                       });
      action->setToolTip(root["caption"].qtext());
    }
  }
};

}  // namespace

FileMenu add_file_menu(MainWindow& window) {
  QMenu* menu = window.menuBar()->addMenu(FileMenus::tr("&File"));
  QAction* open = FileMenus::add_opening(window, *menu);
  menu->addSeparator();
  WorkspaceSaver* saver = &window.saver();
  menu->addAction(FileMenus::tr("&Save"), QKeySequence::Save, saver, [=] { saver->save(); });
  menu->addAction(FileMenus::tr("Save &as…"), QKeySequence("Ctrl+Shift+S"), saver, [=] { saver->save_as(); });
  FileMenus::add_locations(window, *menu);
  QMenu* exports = FileMenus::add_exports(window, *menu);
  menu->addSeparator();
  menu->addAction(FileMenus::tr("&Quit"), QKeySequence("Ctrl+Q"), &window, &QWidget::close);
  return {open, exports};
}

void add_examples_menu(MainWindow& window) {
  QMenu* menu = window.menuBar()->addMenu(FileMenus::tr("E&xamples"));
  menu->setToolTipsVisible(true);
  QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, &window] {
    try {
      if (menu->isEmpty()) FileMenus::list_examples(window, *menu);
    } catch (const Error& error) {
      menu->addAction(QString::fromUtf8(error.what()))->setEnabled(false);
    }
  });
}

}  // namespace fovea::ui
