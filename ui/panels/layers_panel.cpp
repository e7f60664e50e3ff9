#include "ui/panels/layers_panel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QMouseEvent>
#include <QPushButton>
#include <QTableWidget>
#include <QToolButton>

#include <cmath>
#include "core/io/tensor_file.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialog.h"
#include "ui/widgets/plot.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

// Bars rise from here, since an error of 0 has no logarithm.
constexpr double kLeastPlottedError = 1e-8;

double plotted_error(double error) {
  return std::log10(std::clamp(error, kLeastPlottedError, 100.0) / kLeastPlottedError);
}

QStringList layer_row(const LayerPair& pair) {
  if (!pair.is_compared) return {qs(pair.name), {}, {}, qs(pair.remark)};
  const Agreement& agreement = pair.agreement;
  return {qs(pair.name), QString::number(agreement.relative_error, 'g', 2),
          QString::number(pair.allowed, 'g', 2),
          agreement.not_finite > 0 ? QObject::tr("%1 not finite").arg(agreement.not_finite)
                                   : qs(pair.specs[1].shape.text())};
}

LoadedTensor load_layer(const std::string& reference, const Context& context) {
  const TensorFile file = open_tensor_file(reference, context);
  const std::string& entry = file.entries.at(0).name;
  const std::filesystem::path& path = file.path;
  return {.name = entry.empty() ? (path.parent_path().filename() / path.filename()).string()
                                : path.stem().string() + ":" + entry,
          .origin = {{absolute(path)}, entry},
          .tensor = file.entries[0].load(context),
          .stamp = FileStamp::of(path)};
}

}  // namespace

LayersPanel::LayersPanel(Session& session)
    : session_(session),
      conclusion_(make_note("")),
      identify_(new QPushButton(tr("Identify"))),
      table_(new QTableWidget(0, 4)),
      plot_(new Plot("layer-errors", tr("Error by layer"))) {
  auto* row = make_layout<QHBoxLayout>(nullptr, {}, 6);
  port_ = add_path_field(*row, tr("Port"));
  reference_ = add_path_field(*row, tr("Reference dump"));
  row->addWidget(identify_);
  describe(identify_, tr("Identify this layer"),
           tr("Looks for the steps that lead to the port's selected layer from the one before it."));
  describe(conclusion_, tr("Conclusion"));
  describe(table_, tr("Layers"), tr("Click a layer to compare its two tensors."));
  identify_->setEnabled(false);
  table_->setHorizontalHeaderLabels({tr("layer"), tr("error"), tr("explained"), tr("shape")});
  table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
  table_->horizontalHeader()->setStretchLastSection(true);
  table_->verticalHeader()->hide();
  table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
  table_->setShowGrid(false);
  table_->setWordWrap(false);
  table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  table_->setSelectionBehavior(QAbstractItemView::SelectRows);
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  plot_->installEventFilter(this);
  auto* results = make_layout<QHBoxLayout>(nullptr, {}, 10);
  results->addWidget(table_, 1);
  results->addWidget(plot_, 1);
  auto* column = make_layout<QVBoxLayout>(this, {14, 8, 14, 0}, 4);
  column->addLayout(row);
  column->addWidget(conclusion_);
  column->addLayout(results, 1);
  set_note(conclusion_, tr("Give two files or folders with each layer's output, to find the first layer "
                           "where a port goes wrong."));

  connect(table_, &QTableWidget::cellClicked, this, &LayersPanel::open_pair);
  connect(table_, &QTableWidget::cellActivated, this, &LayersPanel::open_pair);
  connect(table_, &QTableWidget::currentCellChanged, this, [this](int current) {
    identify_->setEnabled(current > 0);
    plot_errors();
  });
  connect(identify_, &QPushButton::clicked, this, &LayersPanel::identify_pair);
  for (Job* job : {&job_, &loading_})
    connect(job, &Job::failed, this,
            [this](const QString& message) { set_note(conclusion_, tr("Error: %1").arg(message)); });
  connect(&job_, &Job::cancelled, this, [this] { set_note(conclusion_, tr("Stopped.")); });
  connect(&session.document, &Document::replaced, &loading_, &Job::cancel);
}

QLineEdit* LayersPanel::add_path_field(QBoxLayout& row, const QString& name) {
  auto* field = new QLineEdit;
  describe(field, name, tr("A file of several tensors, or a folder."));
  field->setPlaceholderText(name);
  connect(field, &QLineEdit::returnPressed, this, &LayersPanel::start);
  auto* menu = new QMenu(this);
  for (const QFileDialog::FileMode mode : {QFileDialog::ExistingFile, QFileDialog::Directory}) {
    menu->addAction(mode == QFileDialog::Directory ? tr("Folder…") : tr("File…"), this, [=, this] {
      ask_for_files(this, name, mode, {}, [=, this](const Lines& paths) {
        field->setText(qs(paths[0]));
        start();
      });
    });
  }
  row.addWidget(field, 1);
  row.addWidget(make_menu_button(tr("Choose"), menu));
  return field;
}

void LayersPanel::ask_for_dumps() {
  ask_for_files(this, tr("The port's dump"), QFileDialog::ExistingFile, {}, [this](const Lines& port) {
    port_->setText(qs(port[0]));
    ask_for_files(this, tr("The reference's dump"), QFileDialog::ExistingFile, {},
                  [this](const Lines& reference) {
                    reference_->setText(qs(reference[0]));
                    start();
                  });
  });
}

void LayersPanel::start() {
  if (port_->text().isEmpty() || reference_->text().isEmpty()) return;
  present({});
  set_note(conclusion_, tr("Comparing…"));
  job_.start(
      [a = port_->text().toStdString(), b = reference_->text().toStdString()](const Context& context) {
        return compare_dumps(open_dump(a, context), open_dump(b, context), {}, context);
      },
      [this](const DumpComparison& comparison) { present(comparison); });
}

void LayersPanel::present(const DumpComparison& comparison) {
  table_->setRowCount(0);
  comparison_ = comparison;
  Lines lines = {comparison.conclusion()};
  if (!comparison.only_in_a.empty())
    lines.push_back("Only in the port: " + first_few(comparison.only_in_a, 4) + ".");
  if (!comparison.only_in_b.empty())
    lines.push_back("Only in the reference: " + first_few(comparison.only_in_b, 4) + ".");
  set_note(conclusion_, qs(join(lines, " ")));
  table_->setRowCount(static_cast<int>(comparison.pairs.size()));
  for (int row = 0; const LayerPair& pair : comparison.pairs) {
    for (int column = 0; const QString& text : layer_row(pair)) {
      auto* item = new QTableWidgetItem(text);
      item->setToolTip(
          "<p>" + qs(pair.name_in_a + " against " + pair.name + ". " + pair.remark).toHtmlEscaped() + "</p>");
      if (pair.diverges()) item->setForeground(theme().error);
      table_->setItem(row, column++, item);
    }
    ++row;
  }
  table_->resizeColumnsToContents();
  if (const LayerPair* first = comparison_.first_divergence())
    table_->setCurrentCell(static_cast<int>(first - comparison_.pairs.data()), 0);
  plot_errors();
}

void LayersPanel::plot_errors() {
  Series errors{.name = tr("relative error, in decades above 1e-8")};
  Series explained{.name = tr("explained"), .style = Series::Style::line, .second_colour = true};
  for (const LayerPair& pair : comparison_.pairs) {
    errors.values.push_back(
        plotted_error(pair.agreement.not_finite > 0 ? INFINITY : pair.agreement.relative_error));
    explained.values.push_back(plotted_error(pair.allowed));
  }
  const double row = table_->currentRow();
  plot_->set_data(
      errors.values.empty()
          ? PlotData()
          : PlotData{.x_label = tr("layer"),
                     .series = {errors, explained},
                     .whole_positions = true,
                     .band = row < 0 ? std::nullopt : std::optional(std::pair(row - 0.5, row + 0.5))});
}

bool LayersPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::MouseButtonPress || comparison_.pairs.empty()) return false;
  const int row = std::clamp(qRound(plot_->to_value(static_cast<QMouseEvent*>(event)->position()).x()), 0,
                             table_->rowCount() - 1);
  table_->setCurrentCell(row, 0);
  open_pair(row);
  return true;
}

void LayersPanel::with_tensors(const Lines& references,
                               const std::function<void(const std::vector<NodeId>&)>& use) {
  loading_.start(
      [references](const Context& context) {
        std::vector<LoadedTensor> tensors;
        for (const std::string& reference : references) tensors.push_back(load_layer(reference, context));
        return tensors;
      },
      [=, this](const std::vector<LoadedTensor>& tensors) {
        Workspace workspace = session_.document.workspace();
        std::vector<NodeId> nodes;
        for (const LoadedTensor& loaded : tensors) {
          const auto held = std::ranges::find(workspace.tensors, loaded.origin, &LoadedTensor::origin);
          nodes.push_back(held == workspace.tensors.end() ? workspace.add(loaded) : held->id);
        }
        if (workspace != session_.document.workspace())
          session_.document.edit(tr("Open layers"), workspace, nodes[0]);
        session_.document.select(nodes[0]);
        use(nodes);
      });
}

void LayersPanel::open_pair(int row) {
  const LayerPair& pair = comparison_.pairs.at(row);
  with_tensors({pair.references.begin(), pair.references.end()},
               [this](const std::vector<NodeId>& nodes) { session_.comparison.open_with_node(nodes[1]); });
}

void LayersPanel::identify_pair() {
  const int row = table_->currentRow();
  with_tensors({comparison_.pairs.at(row).references[0], comparison_.pairs.at(row - 1).references[0]},
               [this](const std::vector<NodeId>& nodes) { emit identify_asked(nodes[1], nodes[0]); });
}

}  // namespace fovea::ui
