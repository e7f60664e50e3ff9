#include "ui/canvas/axis_sliders.h"

#include <QGridLayout>
#include <QSlider>

#include "core/base/update.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/value_edit.h"

namespace fovea::ui {

AxisSliders::AxisSliders() : rows_(make_layout<QGridLayout>(this, {14, 0, 10, 0}, 4)) {}

void AxisSliders::add_row(int axis, Index extent, const QString& name) {
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setMaximum(static_cast<int>(std::min<Index>(extent - 1, std::numeric_limits<int>::max())));
  slider->setPageStep(std::max(1, slider->maximum() / 10));
  auto* edit = new ValueEdit(ValueEdit::Stepping::integer);
  edit->setProperty("quiet", true);
  edit->setFixedWidth(fontMetrics().horizontalAdvance(QString::number(extent)) + 22);
  describe(slider, tr("Axis %1").arg(axis));
  describe(edit, tr("Position on axis %1").arg(axis), tr("From 0 to %1.").arg(extent - 1));
  connect(slider, &QSlider::valueChanged, this, [=, this](int position) { emit moved(axis, position); });
  connect(edit, &ValueEdit::entered, this, [=, this](const QString& text) {
    emit moved(axis, parse_integer(text.toStdString()).value_or(-1));
  });
  rows_->addWidget(make_label(name, "muted"), axis, 0);
  rows_->addWidget(slider, axis, 1);
  rows_->addWidget(edit, axis, 2);
}

void AxisSliders::show_plane(const Plane& plane, const QStringList& names) {
  std::vector<std::pair<int, Index>> axes;
  for (int axis = 0; axis < std::ssize(plane.dims()); ++axis) {
    if (plane.arrangement().roles[axis] == AxisRole::slider && plane.dims()[axis] > 1)
      axes.emplace_back(axis, plane.dims()[axis]);
  }
  if (update_changes(shown_, {axes, names})) {
    clear_layout(rows_);
    for (const auto& [axis, extent] : axes) add_row(axis, extent, names.value(axis, tr("axis %1").arg(axis)));
  }
  for (const auto& [axis, extent] : axes) {
    const Index position = plane.arrangement().position[axis];
    auto* slider = static_cast<QSlider*>(rows_->itemAtPosition(axis, 1)->widget());
    const QSignalBlocker silent(slider);
    slider->setValue(static_cast<int>(std::min<Index>(position, slider->maximum())));
    static_cast<ValueEdit*>(rows_->itemAtPosition(axis, 2)->widget())->show_value(QString::number(position));
  }
}

}  // namespace fovea::ui
