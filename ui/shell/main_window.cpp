#include "ui/shell/main_window.h"

#include <QDropEvent>
#include <QScreen>
#include <QScrollArea>
#include <QSettings>
#include <QStackedWidget>
#include <QTabWidget>

#include "core/io/resources.h"
#include "ui/files/recent_files.h"
#include "ui/forms/step_form.h"
#include "ui/live/showing.h"
#include "ui/panels/code_panel.h"
#include "ui/panels/compare_panel.h"
#include "ui/panels/explain_panel.h"
#include "ui/panels/histogram_panel.h"
#include "ui/panels/identify_panel.h"
#include "ui/panels/layers_panel.h"
#include "ui/panels/shapes_panel.h"
#include "ui/panels/tests_panel.h"
#include "ui/panels/values_panel.h"
#include "ui/shell/backend_switch.h"
#include "ui/shell/banner.h"
#include "ui/shell/menus.h"
#include "ui/shell/prompt_bar.h"
#include "ui/shell/status_bar.h"
#include "ui/sidebar/entry_tree.h"
#include "ui/sidebar/node_list.h"
#include "ui/stage/compare_stage.h"
#include "ui/stage/stage.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

QScrollArea* scrolling(QWidget* content) {
  auto* area = new QScrollArea;
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setFocusPolicy(Qt::NoFocus);
  return area;
}

}  // namespace

MainWindow::MainWindow(const std::vector<const Backend*>& backends, const Backend& backend)
    : session_(backend, backends),
      importer_(session_, this),
      exporter_(session_, this),
      saver_(session_, backends, this),
      banner_(new Banner),
      stage_(new Stage(session_)),
      compare_stage_(new CompareStage(session_)),
      columns_(new QSplitter),
      rows_(new QSplitter(Qt::Vertical)) {
  setWindowIcon(QIcon(":/icons/fovea.svg"));
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  for (QWidget* part : {make_left(), make_centre(make_tabs(backends)), make_right()})
    columns_->addWidget(part);
  columns_->setStretchFactor(1, 1);
  setCentralWidget(columns_);
  setStatusBar(new StatusBar(session_, [this](int side) {
    const Canvas* canvas = stage_->canvas_of(side);
    return canvas ? canvas->plane().arrangement().axis_with(AxisRole::channels) : -1;
  }));
  add_menus(*this, backends);

  connect_reports();
  connect(&session_.glimpses, &GlimpseEditor::load_asked, &importer_, &Importer::ask_for_locations);
  connect(&session_.glimpses, &GlimpseEditor::save_asked, &exporter_, &Exporter::export_locations);
  connect(&importer_, &Importer::workspace_found, &saver_,
          [this](const std::string& path) { saver_.open(path); });

  restore_layout();
  stage_->setFocus();
}

void MainWindow::restore_layout() {
  const QSettings settings;
  if (!restoreGeometry(settings.value("geometry").toByteArray())) {
    // Leaves room for the title bar.
    resize(QSize(1440, 860).boundedTo(screen()->availableSize() - QSize(0, 36)));
  }
  reset_layout();
  for (const auto& [name, splitter] : splitters()) {
    splitter->restoreState(settings.value(name).toByteArray());
    splitter->setHandleWidth(1);
  }
}

// The panels hold on to the session, so they go first.
MainWindow::~MainWindow() {
  listener_.reset();
  qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void MainWindow::connect_reports() {
  const auto announce = [this](const QString& message) {
    banner_->dismiss();
    statusBar()->showMessage(message, 4000);
  };
  connect(&session_.document, &Document::changed, banner_, &Banner::retire);
  connect(&importer_, &Importer::started, banner_, &Banner::dismiss);
  connect(&importer_, &Importer::failed, banner_, &Banner::report);
  connect(&reloader_, &Reloader::failed, banner_, &Banner::report);
  connect(&exporter_, &Exporter::failed, banner_, &Banner::report);
  connect(&saver_, &WorkspaceSaver::failed, banner_, &Banner::report);
  connect(&relinker_, &Relinker::failed, banner_, &Banner::report);
  connect(&relinker_, &Relinker::relinked, banner_, &Banner::dismiss);
  connect(&rereader_, &Rereader::failed, banner_, &Banner::report);
  connect(findChild<BackendSwitch*>(), &BackendSwitch::broke_down, banner_, &Banner::report);
  connect(&recovery_, &Recovery::failed, banner_, &Banner::report);
  connect(&reloader_, &Reloader::reloaded, this, [this](const QString& name) {
    statusBar()->showMessage(tr("%1 changed on disk").arg(name), 2000);
  });
  connect(&exporter_, &Exporter::done, this, announce);
  connect(&saver_, &WorkspaceSaver::saved, this,
          [=](const QString& path) { announce(tr("Saved %1").arg(path)); });
  connect(&saver_, &WorkspaceSaver::opened, this, [this](const OpenedWorkspace& opened) {
    banner_->dismiss();
    for (const std::string& cause : opened.unreadable) banner_->report(qs(cause));
    rereader_.offer(opened.old_readings);
  });
}

void MainWindow::compare_dumps() {
  auto* layers = findChild<LayersPanel*>();
  rows_->findChild<QTabWidget*>()->setCurrentWidget(layers);
  layers->ask_for_dumps();
}

void MainWindow::welcome() {
  if (!recent_files().empty()) return;
  const auto example = [this](const char* name) {
    return [=, this] { saver_.open(shipped_path("examples") / name, WorkspaceSaver::Kind::example); };
  };
  session_.prompts.ask("welcome",
                       {tr("Drag a box, or:"),
                        {{tr("Explore attention"), example("12-what-dinov2-attends-to.fovea")},
                         {tr("Find why two results differ"), example("14-why-two-results-differ.fovea")},
                         {tr("Look at a file…"), [this] { importer_.ask_for_any(); }}}});
  connect(&importer_, &Importer::started, this, [this] { session_.prompts.withdraw("welcome"); });
}

void MainWindow::listen() {
  listener_.emplace([this](const Message& message) { show_message(session_, message); },
                    [this] { return !session_.results.is_computing(); });
  connect(&*listener_, &Listener::failed, banner_, &Banner::report);
}

Canvas& MainWindow::active_canvas() const {
  return session_.comparison.is_open() ? compare_stage_->active_canvas() : stage_->active_canvas();
}

// The views of a comparison are linked, so any of them will do.
Canvas& MainWindow::canvas_for_zoom() const {
  return session_.comparison.is_open() ? active_canvas() : stage_->canvas_for_zoom();
}

QWidget* MainWindow::make_left() {
  auto* panel = new QWidget;
  auto* column = make_layout<QVBoxLayout>(panel, {0, 6, 0, 0});
  auto* entries = new EntryTree;
  column->addWidget(entries, 6);
  connect(&importer_, &Importer::listed, entries, [=, this](const Catalogue& catalogue) {
    constexpr int kTreeWidth = 290;
    entries->show_catalogue(catalogue);
    const QList<int> sizes = columns_->sizes();
    if (sizes[0] < kTreeWidth)
      columns_->setSizes(
          {kTreeWidth, sizes[0] + sizes[1] - kTreeWidth, sizes[2] > 0 ? sizes[2] : kTreeWidth});
  });
  connect(entries, &EntryTree::picked, &importer_, &Importer::open_entry);
  for (const NodeList::Kind kind : {NodeList::Kind::tensors, NodeList::Kind::steps}) {
    auto* list = new NodeList(session_, kind);
    QLabel* heading = make_heading(list->accessibleName());
    heading->setContentsMargins(14, kind == NodeList::Kind::tensors ? 6 : 16, 0, 6);
    list->setSizePolicy(QSizePolicy::Preferred,
                        kind == NodeList::Kind::tensors ? QSizePolicy::Maximum : QSizePolicy::Expanding);
    column->addWidget(heading);
    column->addWidget(list, kind == NodeList::Kind::steps ? 1 : 0);
  }
  return panel;
}

QWidget* MainWindow::make_tabs(const std::vector<const Backend*>& backends) {
  auto* tabs = new QTabWidget;
  describe(tabs, tr("Panels"));
  // Workspaces store the id.
  const auto add = [tabs](const char* id, const QString& label, QWidget* panel) {
    panel->setObjectName(id);
    return tabs->addTab(panel, label);
  };
  const auto plane_of = [this](int side) {
    const Canvas* canvas = stage_->canvas_of(side);
    return canvas ? &canvas->plane() : nullptr;
  };
  add("explain", tr("EXPLAIN"), new ExplainPanel(session_.picker, session_.document));
  add("values", tr("VALUES"), new ValuesPanel(session_.picker, session_.document, plane_of));
  add("histogram", tr("HISTOGRAM"), new HistogramPanel(session_));
  // These three show values of the result.
  session_.on_change(tabs, [this, panels = QList{tabs->widget(0), tabs->widget(1), tabs->widget(2)}] {
    for (QWidget* panel : panels) set_dimmed(panel, session_.results.looks_stale());
  });
  auto* code = new CodePanel(session_.document);
  add("code", tr("CODE"), code);
  add("shapes", tr("SHAPES"), scrolling(new ShapesPanel(session_.document)));
  const int compare_tab = add("compare", tr("COMPARE"), new ComparePanel(session_.comparison));
  auto* identify = new IdentifyPanel(session_);
  const int identify_tab = add("identify", tr("IDENTIFY"), scrolling(identify));
  connect(identify, &IdentifyPanel::opened, code, [code] { code->show_language(Language::library); });
  auto* tests = new TestsPanel(session_.comparison, backends);
  add("tests", tr("TESTS"), tests);
  connect(tests, &TestsPanel::report_asked, &exporter_, &Exporter::export_report);

  auto* layers = new LayersPanel(session_);
  add("layers", tr("LAYERS"), layers);
  connect(layers, &LayersPanel::identify_asked, identify, [=](NodeId input, NodeId observed) {
    tabs->setCurrentIndex(identify_tab);
    identify->ask(input, observed);
  });
  // Going through the layers keeps their table in view.
  connect(&session_.comparison, &Comparison::opened, tabs, [=] {
    if (tabs->currentWidget() != layers) tabs->setCurrentIndex(compare_tab);
  });
  connect(tabs, &QTabWidget::currentChanged, this,
          [=, this](int tab) { session_.view.panel = tabs->widget(tab)->objectName(); });
  connect(&session_.document, &Document::replaced, tabs, [=, this] {
    for (int tab = 0; tab < tabs->count(); ++tab) {
      if (tabs->widget(tab)->objectName() == session_.view.panel) tabs->setCurrentIndex(tab);
    }
  });
  return tabs;
}

QWidget* MainWindow::make_centre(QWidget* tabs) {
  auto* step_stage = new QWidget;
  auto* with_bar = make_layout<QVBoxLayout>(step_stage);
  with_bar->addWidget(stage_, 1);
  for (OfferView* view : stage_->views()) view->add_bars(*with_bar);
  auto* stages = new QStackedWidget;
  stages->addWidget(step_stage);
  stages->addWidget(compare_stage_);
  connect(&session_.comparison, &Comparison::changed, stages,
          [=, this] { stages->setCurrentIndex(session_.comparison.is_open() ? 1 : 0); });
  rows_->addWidget(stages);
  rows_->addWidget(tabs);
  rows_->setStretchFactor(0, 1);
  rows_->setCollapsible(0, false);
  auto* centre = new QWidget;
  auto* column = make_layout<QVBoxLayout>(centre);
  column->addWidget(banner_);
  column->addWidget(new PromptBar(session_.prompts));
  column->addWidget(rows_, 1);
  return centre;
}

QWidget* MainWindow::make_right() {
  auto* panel = new QWidget;
  auto* column = make_layout<QVBoxLayout>(panel);
  column->addWidget(new StepForm(session_));
  column->addWidget(make_rule());
  for (OfferView* view : stage_->views()) view->add_panels(*column);
  column->addStretch(1);
  QScrollArea* area = scrolling(panel);
  area->setMinimumWidth(290);
  // While tensors are only looked at, the picture gets its room.
  connect(&session_.document, &Document::changed, area, [=, this] {
    const QList<QWidget*> parts = panel->findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    const auto shown = std::ranges::count(parts, false, &QWidget::isHidden);
    area->setVisible(!session_.document.workspace().steps.empty() || shown > 2);
  });
  return area;
}

std::map<QString, QSplitter*> MainWindow::splitters() const {
  return {{"columns", columns_}, {"rows", rows_}, {"stage", stage_}};
}

void MainWindow::reset_layout() {
  constexpr int kLeft = 212;
  constexpr int kRight = 296;
  const int bottom = height() >= 800 ? 210 : 160;
  columns_->setSizes({kLeft, width() - kLeft - kRight, kRight});
  rows_->setSizes({height() - bottom, bottom});
  stage_->setSizes({6000, 4000});
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (exporter_.is_writing()) {
    event->ignore();
    may_close_ = false;
    return exporter_.once_written([this] { close(); });
  }
  if (!may_close_ && (saver_.has_unsaved_work() || saver_.is_saving())) {
    event->ignore();
    return saver_.once_safe([this] {
      may_close_ = true;
      close();
    });
  }
  recovery_.drop_copy();
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  for (const auto& [name, splitter] : splitters()) settings.setValue(name, splitter->saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  // Never a move, which would have the source delete the file.
  event->setDropAction(Qt::CopyAction);
  event->setAccepted(Importer::accepts(*event->mimeData()));
}

void MainWindow::dropEvent(QDropEvent* event) {
  importer_.import(*event->mimeData());
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

}  // namespace fovea::ui
