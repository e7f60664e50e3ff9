#include "ui/views/placement/glimpse_table.h"

#include <QAction>
#include <QCheckBox>
#include <QHeaderView>
#include <QTableView>

#include <cmath>
#include "core/base/update.h"
#include "ui/canvas/cell_numbers.h"
#include "ui/views/placement/place_fields.h"
#include "ui/views/placement/score_filter.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

namespace {

QTableView* make_glimpse_view(GlimpseModel* model) {
  auto* table = new QTableView;
  describe(table, QObject::tr("Glimpses"),
           QObject::tr("Click the image to place a glimpse. Double-click a number to edit it; Delete removes "
                       "the glimpse."));
  table->setModel(model);
  table->setFont(fixed_font());
  table->setShowGrid(false);
  table->setWordWrap(false);
  table->setIconSize({10, 10});
  table->setTabKeyNavigation(false);
  table->setSelectionBehavior(QAbstractItemView::SelectRows);
  table->setSelectionMode(QAbstractItemView::SingleSelection);
  table->setMinimumHeight(125);
  table->verticalHeader()->hide();
  table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 8);
  table->horizontalHeader()->setHighlightSections(false);
  return table;
}

// More than a pair of numbers do not fit side by side, and scroll.
void size_glimpse_columns(QTableView& table, const GlimpseModel& model) {
  QHeaderView& header = *table.horizontalHeader();
  const int inside = model.inside_column();
  for (int column = 0; column <= inside; ++column) {
    const bool is_value = column >= GlimpseModel::kFirst && column < inside;
    header.setSectionResizeMode(column, is_value && inside <= GlimpseModel::kFirst + 2
                                            ? QHeaderView::Stretch
                                            : QHeaderView::Interactive);
    header.resizeSection(
        column, is_value ? (inside > GlimpseModel::kFirst + 2 ? 68 : 76) : (column == inside ? 58 : 52));
  }
}

}  // namespace

GlimpseModel::GlimpseModel(GlimpseEditor& editor, QObject* parent)
    : QAbstractTableModel(parent), editor_(editor) {
  connect(&editor, &GlimpseEditor::changed, this, &GlimpseModel::refresh);
}

void GlimpseModel::refresh() {
  constexpr Index kMostRows = 100000;
  glimpses_ = editor_.listed().size() > 0 ? editor_.shown_of(editor_.image(), kMostRows) : Dims();
  const auto rows = static_cast<int>(glimpses_.size());
  Lines noted;
  if (!editor_.notes().labels.empty()) noted.emplace_back("label");
  if (!editor_.notes().scores.empty()) noted.emplace_back("score");
  if (rows != rows_ || columns_ != editor_.placing().columns || noted != noted_) {
    beginResetModel();
    noted_ = noted;
    columns_ = editor_.placing().columns;
    rows_ = rows;
    told_.clear();
    endResetModel();
  } else {
    announce_changed_rows();
  }
}

// A drag moves one row, and painting them all takes an eighth of a frame.
void GlimpseModel::announce_changed_rows() {
  constexpr std::size_t kMostCompared = 100;
  if (told_.size() > kMostCompared) {
    told_.clear();
    emit dataChanged(index(0, 0), index(rows_ - 1, inside_column()));
  }
  for (auto& [row, looks] : told_) {
    if (!update_changes(looks, looks_of(row))) continue;
    for (int column = 0; column <= inside_column(); ++column)
      emit dataChanged(index(row, column), index(row, column));
  }
}

QVariantList GlimpseModel::looks_of(int row) const {
  QVariantList looks = {entry(index(row, kNumber), Qt::DecorationRole)};
  for (int column = 0; column <= inside_column(); ++column) looks << entry(index(row, column), Qt::EditRole);
  return looks;
}

QVariant GlimpseModel::data(const QModelIndex& index, int role) const {
  if (index.isValid() && !told_.contains(index.row())) told_.emplace(index.row(), looks_of(index.row()));
  return entry(index, role);
}

QVariant GlimpseModel::entry(const QModelIndex& index, int role) const {
  const Index glimpse = glimpse_in(index.row());
  if (!editor_.listed().contains(glimpse)) return {};
  if (role == Qt::TextAlignmentRole)
    return ((index.column() < first_column() ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
  if (role == Qt::DecorationRole && index.column() == kNumber)
    return glimpse_colour(editor_.colour_of(glimpse));
  if (role != Qt::DisplayRole && role != Qt::EditRole && role != Qt::ToolTipRole) return {};
  if (index.column() == kNumber) return static_cast<int>(glimpse - editor_.listed().start);
  if (index.column() < first_column()) {
    const BoxNotes& notes = editor_.notes();
    if (noted_[index.column() - kFirst] == "score")
      return notes.scores.empty() || std::isnan(notes.scores[glimpse])
                 ? ""
                 : QString::number(notes.scores[glimpse], 'g', 3);
    const QString label = notes.labels.empty() ? "" : qs(notes.labels[glimpse]);
    return role == Qt::ToolTipRole ? "<p>" + label.toHtmlEscaped() + "</p>" : label;
  }
  if (index.column() != inside_column()) {
    constexpr int kMostCharacters = 7;
    const Scalar value =
        editor_.places().flat_at(std::ssize(columns_) * glimpse + index.column() - first_column());
    return qs(role == Qt::DisplayRole ? fitted_number(value, kMostCharacters) : value.text());
  }
  const std::optional<Footprint> footprint = editor_.footprint(glimpse);
  const double share = footprint ? share_inside(*footprint, editor_.placing().in) : 0;
  // 0% and 100% are kept for none and all.
  return QString("%1%").arg(share == 0 || share == 1 ? qRound(100 * share)
                                                     : std::clamp(qRound(100 * share), 1, 99));
}

QVariant GlimpseModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  if (role == Qt::TextAlignmentRole)
    return ((section < first_column() ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
  if (role != Qt::DisplayRole || section == kNumber) return {};
  if (section < first_column()) return qs(noted_.at(section - kFirst));
  return section == inside_column() ? tr("inside") : qs(columns_.at(section - first_column()));
}

Qt::ItemFlags GlimpseModel::flags(const QModelIndex& index) const {
  return QAbstractTableModel::flags(index).setFlag(
      Qt::ItemIsEditable, index.column() >= first_column() && index.column() < inside_column());
}

bool GlimpseModel::setData(const QModelIndex& index, const QVariant& value, int /*role*/) {
  const Index glimpse = glimpse_in(index.row());
  const double number = parse_real(value.toString().toStdString()).value_or(NAN);
  if (!editor_.listed().contains(glimpse)) return false;
  if (!std::isfinite(number)) {
    emit refused(tr("%1: got '%2'; each must be a finite number, such as -0.25")
                     .arg(qs(editor_.placing().input), value.toString()));
    return false;
  }
  Place place = editor_.place(glimpse);
  place[index.column() - first_column()] = as_finite_float(number);
  editor_.move(glimpse, place);
  return true;
}

GlimpseTable::GlimpseTable(Document& document, GlimpseEditor& editor) {
  QLabel* heading = make_heading({});
  auto* keep = new QCheckBox(tr("keep windows in place"));
  describe(keep, tr("Keep windows in place"),
           tr("Convert the numbers when their convention, format or units change. Otherwise they are reread, "
              "and the windows move."));
  QLabel* error = make_note("error");
  describe(error, tr("Glimpse error"));
  auto* model = new GlimpseModel(editor, this);
  QTableView* table = make_glimpse_view(model);
  connect(model, &GlimpseModel::modelReset, table, [=] { size_glimpse_columns(*table, *model); });

  auto* column = make_layout<QVBoxLayout>(this, {14, 12, 14, 4}, 6);
  for (QWidget* part : std::initializer_list<QWidget*>{heading, keep, new ScoreFilter(editor),
                                                       new PlaceFields(editor), error, table})
    column->addWidget(part);

  QAction* remove = table->addAction(tr("Remove glimpse"), QKeySequence::Delete, this, [&editor] {
    if (editor.selected() >= 0) editor.remove(editor.selected());
  });
  remove->setShortcutContext(Qt::WidgetShortcut);
  table->setContextMenuPolicy(Qt::ActionsContextMenu);
  const auto show_error = [error](const QString& message) { set_note(error, message); };
  connect(model, &GlimpseModel::refused, this, show_error);
  connect(&editor, &GlimpseEditor::refused, this, show_error);
  connect(&document, &Document::changed, this, [=] { show_error({}); });
  connect(keep, &QCheckBox::toggled, &editor, &GlimpseEditor::set_keeps_footprints);
  connect(table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [&editor, model](const QItemSelection& selected) {
            if (!selected.isEmpty()) editor.select(model->glimpse_in(selected.first().top()));
          });
  connect(&editor, &GlimpseEditor::changed, this, [=, this, &editor] {
    setVisible(editor.active());
    const QString things =
        editor.placing().handles.draw ? qs(editor.placing().input).toUpper() : tr("GLIMPSES");
    heading->setText(editor.placing().in.images > 1 ? tr("%1 OF IMAGE %2").arg(things).arg(editor.image())
                                                    : things);
    keep->setText(editor.placing().handles.draw ? tr("convert, rather than reread")
                                                : tr("keep windows in place"));
    const int row = model->row_of(editor.selected());
    if (editor.selected() < 0) return table->clearSelection();
    if (!table->selectionModel()->isRowSelected(row))
      table->setCurrentIndex(model->index(row, GlimpseModel::kFirst));
  });
  hide();
}

}  // namespace fovea::ui
