#include "ui/shell/test_menu.h"

#include <QMenuBar>

#include "core/analysis/gradient_check.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

QString entry_text(const QString& pattern, const std::string& name) {
  return pattern.arg(qs(name).replace('&', "&&"));
}

void add_step_comparisons(QMenu& menu, Session& session, const Call& call,
                          const std::vector<const Backend*>& backends) {
  Comparison* comparison = &session.comparison;
  std::vector<Variant> variants;
  for (const Backend* backend : backends) {
    if (backend != &session.results.backend())
      variants.push_back({QObject::tr("on %1").arg(qs(backend->name())), backend});
  }
  for (const Variant& variant : variants_of(call, session.results.backend())) variants.push_back(variant);
  for (const Variant& variant : variants) {
    menu.addAction(QObject::tr("This step %1").arg(variant.label), comparison,
                   [=] { comparison->open_with_variant(variant); });
  }
  if (!gradient_op_of(*call.op)) return;
  menu.addSeparator();
  menu.addAction(QObject::tr("Gradient with central differences"), comparison,
                 [=] { comparison->open_gradient_check(0); });
  // Only a gradient step has the upstream gradient that a supplied one was calculated from.
  for (const LoadedTensor& loaded : session.document.workspace().tensors) {
    if (call.op->forward.empty() || loaded.tensor.spec().shape != call.output.shape) continue;
    menu.addAction(entry_text(QObject::tr("Gradient in %1 with central differences"), loaded.name),
                   comparison, [comparison, id = loaded.id] { comparison->open_gradient_check(id); });
  }
}

void fill_compare_menu(QMenu& menu, Session& session, const std::vector<const Backend*>& backends) {
  menu.clear();
  const Workspace& workspace = session.document.workspace();
  for (const NodeId id : workspace.nodes()) {
    if (id == session.document.current()) continue;
    menu.addAction(entry_text(QObject::tr("With %1"), workspace.label(id)), &session.comparison,
                   [&session, id] { session.comparison.open_with_node(id); });
  }
  menu.addSeparator();
  if (const StepResult* result = session.results.current())
    add_step_comparisons(menu, session, result->call, backends);
  if (menu.isEmpty()) menu.addAction(QObject::tr("Open a second tensor, or add a step"))->setEnabled(false);
}

}  // namespace

QMenu* add_test_menu(MainWindow& window, const std::vector<const Backend*>& backends) {
  QMenu* menu = window.menuBar()->addMenu(QObject::tr("&Test"));
  QMenu* compare = menu->addMenu(QObject::tr("&Compare"));
  Session* session = &window.session();
  QObject::connect(compare, &QMenu::aboutToShow, compare,
                   [=] { fill_compare_menu(*compare, *session, backends); });
  Comparison* comparison = &session->comparison;
  const QList<QAction*> while_comparing = {
      menu->addAction(QObject::tr("&Worst mismatch"), QKeySequence("Shift+F3"), comparison,
                      &Comparison::jump_to_worst),
      menu->addAction(QObject::tr("&Next mismatch"), QKeySequence("F3"), comparison,
                      &Comparison::jump_to_next),
      menu->addAction(QObject::tr("Error &map as .npy…"), &window.exporter(), &Exporter::export_error_map),
      menu->addAction(QObject::tr("&End comparison"), QKeySequence("Ctrl+W"), comparison,
                      &Comparison::close)};
  const auto enable = [=] {
    for (QAction* action : while_comparing) action->setEnabled(comparison->is_open());
  };
  enable();
  QObject::connect(comparison, &Comparison::changed, menu, enable);
  menu->addSeparator();
  menu->addAction(QObject::tr("Compare two &dumps of a model…"), &window, &MainWindow::compare_dumps);
  menu->addAction(QObject::tr("&Save as test case…"), &window.exporter(), &Exporter::save_test_case);
  menu->addAction(QObject::tr("Write &revealing cases…"), &window.exporter(),
                  &Exporter::write_revealing_cases);
  return compare;
}

}  // namespace fovea::ui
