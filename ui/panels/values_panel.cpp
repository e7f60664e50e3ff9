#include "ui/panels/values_panel.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QTableView>

#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

int SliceModel::extent(int axis) const {
  if (!tensor_) return 0;
  return axis < 0 ? 1 : static_cast<int>(box_.stop[axis] - box_.start[axis]);
}

QModelIndex SliceModel::show_around(const Tensor& tensor, const Dims& index, int row_axis, int column_axis) {
  constexpr Index kMostEachWay = 1000;
  Box box = Box::of_element(index);
  for (const int axis : {row_axis, column_axis}) {
    if (axis < 0) continue;
    box.start[axis] = index[axis] / kMostEachWay * kMostEachWay;
    box.stop[axis] = std::min(box.start[axis] + kMostEachWay, tensor.dims()[axis]);
  }
  if (std::tie(tensor, box, row_axis, column_axis) != std::tie(tensor_, box_, row_axis_, column_axis_)) {
    beginResetModel();
    std::tie(tensor_, box_, row_axis_, column_axis_) = std::tie(tensor, box, row_axis, column_axis);
    endResetModel();
  }
  const auto position = [&](int axis) {
    return axis < 0 ? 0 : static_cast<int>(index[axis] - box.start[axis]);
  };
  return this->index(position(row_axis), position(column_axis));
}

Dims SliceModel::element(const QModelIndex& cell) const {
  Dims at = box_.start;
  if (row_axis_ >= 0) at[row_axis_] += cell.row();
  if (column_axis_ >= 0) at[column_axis_] += cell.column();
  return at;
}

QVariant SliceModel::data(const QModelIndex& cell, int role) const {
  if (role == Qt::TextAlignmentRole) return (Qt::AlignRight | Qt::AlignVCenter).toInt();
  return role == Qt::DisplayRole ? qs(tensor_.at(element(cell)).text()) : QVariant();
}

QVariant SliceModel::headerData(int section, Qt::Orientation orientation, int role) const {
  const int axis = orientation == Qt::Vertical ? row_axis_ : column_axis_;
  return role == Qt::DisplayRole && axis >= 0 ? QString::number(box_.start[axis] + section) : QVariant();
}

ValuesPanel::ValuesPanel(Picker& picker, Document& document, std::function<const Plane*(int)> plane_of)
    : picker_(picker),
      document_(document),
      plane_of_(std::move(plane_of)),
      caption_(new ElidedLabel),
      model_(new SliceModel(this)),
      table_(new QTableView) {
  describe(table_, tr("Values"));
  caption_->setFont(fixed_font());
  table_->setFont(fixed_font());
  table_->setModel(model_);
  table_->setTabKeyNavigation(false);
  table_->setSelectionMode(QAbstractItemView::ContiguousSelection);
  table_->verticalHeader()->setDefaultSectionSize(table_->fontMetrics().height() + 6);
  table_->addAction(tr("Copy"), QKeySequence::Copy, this, &ValuesPanel::copy)
      ->setShortcutContext(Qt::WidgetShortcut);
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  auto* column = make_layout<QVBoxLayout>(this, {14, 6, 6, 0}, 4);
  column->addWidget(caption_);
  column->addWidget(table_);
  connect(&picker, &Picker::changed, this, &ValuesPanel::refresh);
  connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this,
          [this](const QModelIndex& cell) {
            if (cell.isValid() && !following_) picker_.pin({side_, model_->element(cell)});
          });
}

void ValuesPanel::showEvent(QShowEvent* /*event*/) { refresh(); }

void ValuesPanel::refresh() {
  if (!isVisible()) return;
  const QScopedValueRollback following(following_, true);
  const std::optional<Pick> pick = picker_.pick();
  if (!pick) {
    model_->show_around({}, {}, -1, -1);
    return caption_->clear();
  }
  side_ = pick->side;
  const Tensor tensor = picker_.tensor_on(side_);
  const Plane* plane = plane_of_(side_);
  const Arrangement arrangement =
      plane && plane->dims() == tensor.dims() ? plane->arrangement() : guess_arrangement(tensor.spec());
  const bool wrapped = tensor.rank() <= 2 && arrangement.axis_with(AxisRole::rows) < 0;
  const QModelIndex cell =
      wrapped ? model_->show_around(tensor, pick->index, tensor.rank() - 2, tensor.rank() - 1)
              : model_->show_around(tensor, pick->index, arrangement.axis_with(AxisRole::rows),
                                    arrangement.axis_with(AxisRole::columns));
  const int digits = size_of(tensor.dtype()) == 1
                         ? 5
                         : (is_floating(tensor.dtype()) ? 5 : 0) + 5 * size_of(tensor.dtype()) / 2 + 1;
  table_->horizontalHeader()->setDefaultSectionSize(table_->fontMetrics().horizontalAdvance('0') * digits +
                                                    10);
  if (cell != table_->currentIndex()) {
    table_->setCurrentIndex(cell);
    table_->scrollTo(cell, QAbstractItemView::PositionAtCenter);
  }
  const Step* step = document_.current_step();
  const std::string name = !step ? document_.workspace().label(document_.current())
                                 : (side_ == kOutput ? "output" : step->op->inputs[side_].name);
  caption_->setText(qs(name) + model_->slice_text());
}

void ValuesPanel::copy() const {
  const QItemSelection selection = table_->selectionModel()->selection();
  if (selection.isEmpty()) return;
  const QItemSelectionRange& range = selection.first();
  QString text;
  for (int row = range.top(); row <= range.bottom(); ++row) {
    for (int column = range.left(); column <= range.right(); ++column)
      text += model_->index(row, column).data().toString() + (column == range.right() ? '\n' : '\t');
  }
  QGuiApplication::clipboard()->setText(text);
}

}  // namespace fovea::ui
