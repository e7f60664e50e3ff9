#include "ui/shell/menus.h"

#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QTabWidget>
#include <QToolBar>

#include "core/base/update.h"
#include "core/engine/new_step.h"
#include "core/ops/registry.h"
#include "ui/dialogs/manual.h"
#include "ui/shell/backend_switch.h"
#include "ui/shell/command_search.h"
#include "ui/shell/file_menu.h"
#include "ui/shell/main_window.h"
#include "ui/shell/status_bar.h"
#include "ui/shell/test_menu.h"
#include "ui/stage/stage.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

void add_step(Session& session, const Op& op) {
  Document& document = session.document;
  const Step* before = document.current_step();
  const Step step = new_step(document.workspace(), op, document.current());
  const bool takes_over = before && op.offer<Placement>() && step.inputs == before->inputs;
  const StepView view = session.view.of(document.current());
  const Index image = session.glimpses.image();
  document.add_step(step);
  if (!takes_over) return;
  session.attention.set_modes(view.input, view.output);
  session.glimpses.show_image(image);
}

class Menus {
  Q_DECLARE_TR_FUNCTIONS(Menus)

 public:
  static void edit_menu(MainWindow& window) {
    QMenu* menu = window.menuBar()->addMenu(tr("&Edit"));
    Document* document = &window.session().document;
    QAction* undo = menu->addAction({}, QKeySequence::Undo, document, &Document::undo);
    const auto name_undo = [=] {
      undo->setText(tr("&Undo %1")
                        .arg(document->has_draft() ? tr("refused value")
                                                   : document->history().undoText().replace('&', "&&"))
                        .trimmed());
      undo->setEnabled(document->has_draft() || document->history().canUndo());
    };
    name_undo();
    QObject::connect(&document->history(), &QUndoStack::indexChanged, undo, name_undo);
    QObject::connect(document, &Document::draft_changed, undo, name_undo);
    QAction* redo = document->history().createRedoAction(menu);
    redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    menu->addAction(redo);
    menu->addSeparator();
    menu->addAction(tr("&Paste as tensor"), QKeySequence::Paste, &window, [&window] {
      if (const QMimeData* data = QGuiApplication::clipboard()->mimeData()) window.importer().import(*data);
    });
    menu->addAction(tr("Re&move selected tensor or step"), QKeySequence("Ctrl+Delete"), document,
                    [=] { document->remove(document->current()); });
  }

  static QMenu* step_menu(MainWindow& window, QMenu* backends) {
    QMenu* menu = window.menuBar()->addMenu(tr("&Step"));
    QMenu* add = menu->addMenu(tr("&Add"));
    add->addAction(tr("&Search ops and commands…"), QKeySequence("Ctrl+K"), &window,
                   [&window] { search_commands(*window.menuBar()); });
    add->addSeparator();
    Session* session = &window.session();
    std::map<std::string, QMenu*> families;
    for (const Op& op : all_ops()) {
      QMenu*& family = families[op.family];
      if (!family)
        family = add->addMenu(qs(op.family).replace('-', ' ').replace(0, 1, qs(op.family)[0].toUpper()));
      family->setToolTipsVisible(true);
      family->addAction(qs(op.name), &window, [session, &op] { add_step(*session, op); })
          ->setToolTip(qs(op.summary));
    }
    menu->addMenu(backends);
    menu->addSeparator();
    menu->addAction(tr("&Cancel running work"), QKeySequence("Ctrl+."), &window, &StatusBar::cancel_work);
    menu->addAction(tr("&Resume"), QKeySequence("F5"), &session->results, &Results::compute);
    return add;
  }

  static void view_menu(MainWindow& window) {
    QMenu* menu = window.menuBar()->addMenu(tr("&View"));
    const auto on_canvas = [&](const QString& text, const QList<QKeySequence>& keys,
                               const std::function<void(Canvas&)>& act) {
      menu->addAction(text, &window, [=, &window] { act(window.canvas_for_zoom()); })->setShortcuts(keys);
    };
    on_canvas(tr("&Fit"), {Qt::Key_F}, [](Canvas& canvas) { canvas.set_camera(std::nullopt); });
    on_canvas(tr("&Actual size"), {Qt::Key_1}, [](Canvas& canvas) { canvas.zoom_to(1); });
    on_canvas(tr("Zoom &in"), {Qt::Key_Plus, Qt::Key_Equal, QKeySequence::ZoomIn},
              [](Canvas& canvas) { canvas.zoom_to(canvas.camera().scale * 2); });
    on_canvas(tr("Zoom &out"), {Qt::Key_Minus, QKeySequence::ZoomOut},
              [](Canvas& canvas) { canvas.zoom_to(canvas.camera().scale / 2); });
    menu->addSeparator();
    auto* tabs = window.findChild<QTabWidget*>();
    for (int i = 0; i < tabs->count(); ++i) {
      const QString name = tabs->tabText(i);
      menu->addAction(name[0] + name.mid(1).toLower(), QKeySequence(QString("Ctrl+%1").arg(i + 1)), tabs,
                      [=] { tabs->setCurrentIndex(i); });
    }
    menu->addSeparator();
    QAction* dark = menu->addAction(tr("&Dark theme"), &window, [](bool on) {
      QSettings().setValue("dark", on);
      apply_theme(on);
    });
    dark->setCheckable(true);
    dark->setChecked(theme().dark);
    menu->addAction(tr("&Reset layout"), &window, &MainWindow::reset_layout);
  }

  static void help_menu(MainWindow& window) {
    QMenu* menu = window.menuBar()->addMenu(tr("&Help"));
    const auto show = [&window](const QString& title, const QString& text) {
      auto* box = new QMessageBox(QMessageBox::NoIcon, title, text, QMessageBox::Close, &window);
      box->setAttribute(Qt::WA_DeleteOnClose);
      box->setModal(false);
      box->show();
    };
    menu->addAction(tr("&Manual"), QKeySequence::HelpContents, &window,
                    [&window] { Manual::show_over(&window); });
    menu->addAction(tr("Mouse and &keys"), &window, [=] { show(tr("Mouse and keys"), key_table()); });
    menu->addAction(tr("&About Fovea"), &window, [=] {
      show(tr("About Fovea"), tr("Fovea %1\nA workbench for seeing and testing what tensor ops really do.")
                                  .arg(QApplication::applicationVersion()));
    });
  }

 private:
  static QString key_table() {
    const std::vector<std::pair<QString, QString>> rows = {
        {tr("Ctrl+K"), tr("Search the ops and commands")},
        {tr("Wheel, + and −"), tr("Zoom")},
        {tr("Space-drag, middle-drag, Ctrl+arrows"), tr("Pan")},
        {tr("F, 1"), tr("Fit, actual size")},
        {tr("Point; click or arrows"), tr("Explain an element; keep it picked")},
        {tr("Alt+Backspace"), tr("Follow the element back to the step before")},
        {tr("Page Up and Down; C"), tr("Pick in the next tile; in the next channel")},
        {tr("Click or Enter on a glimpse's input"), tr("Place a glimpse (Ctrl-click picks instead)")},
        {tr("Drag; arrows (Shift: 10)"), tr("Move the glimpse")},
        {tr("Drag a corner; Alt+arrows"), tr("Resize the glimpses")},
        {tr("N, P, Esc"), tr("Select the next glimpse, the previous, none")},
        {tr("Delete"), tr("Remove the glimpse")},
        {tr("K"), tr("Play or pause the path")},
        {tr("Page Up and Down on a glimpse's input"), tr("Go through the batch")},
        {tr("Up and Down in a number"), tr("Step it")}};
    QString html = "<table cellspacing='6'>";
    for (const auto& [keys, action] : rows)
      html += QString("<tr><td><nobr><b>%1</b></nobr></td><td><nobr>%2</nobr></td></tr>").arg(keys, action);
    return html + "</table>";
  }
};

}  // namespace

void add_menus(MainWindow& window, const std::vector<const Backend*>& backends) {
  const auto [open, exports] = add_file_menu(window);
  Menus::edit_menu(window);
  auto* backend_menu = new QMenu(Menus::tr("&Backend"), &window);
  QMenu* add = Menus::step_menu(window, backend_menu);
  QMenu* compare = add_test_menu(window, backends);
  Menus::view_menu(window);
  add_examples_menu(window);
  Menus::help_menu(window);

  QToolBar* bar = window.addToolBar(Menus::tr("Toolbar"));
  bar->setMovable(false);
  open->setIconText(Menus::tr("Open…"));
  bar->addAction(open);
  bar->addWidget(make_menu_button(Menus::tr("Add step"), add));
  bar->addWidget(make_menu_button(Menus::tr("Compare"), compare));
  auto* gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  bar->addWidget(gap);
  bar->addWidget(new BackendSwitch(window.session().results, backends, *backend_menu));
  bar->addWidget(make_menu_button(Menus::tr("Export"), exports));
}

void apply_saved_theme() { apply_theme(QSettings().value("dark", true).toBool()); }

}  // namespace fovea::ui
