#include "ui/tools/mismatch_layer.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/widgets/theme.h"

namespace fovea::ui {

MismatchLayer::MismatchLayer(Canvas& canvas, Comparison& comparison)
    : canvas_(canvas), comparison_(comparison) {
  connect(&comparison, &Comparison::focus_changed, &canvas, qOverload<>(&QWidget::update));
}

const Contrast* MismatchLayer::contrast() const {
  const std::optional<Contrast>& contrast = comparison_.contrast();
  return contrast && contrast->errors && contrast->errors.dims() == canvas_.plane().dims() ? &*contrast
                                                                                           : nullptr;
}

void MismatchLayer::outline(QPainter& painter, Index flat, const QColor& colour) const {
  constexpr double kRingRadius = 7;
  const Plane& plane = canvas_.plane();
  for (const CellBlock& block :
       plane.blocks_of(Box::of_element(unflatten(plane.dims(), flat)), canvas_.visible_cells())) {
    const QRectF cell = canvas_.camera().rect_of(block);
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 170), 4), QPen(colour, 2)}) {
      painter.setPen(pen);
      cell.width() < kRingRadius ? painter.drawEllipse(cell.center(), kRingRadius, kRingRadius)
                                 : painter.drawRect(cell);
    }
  }
}

void MismatchLayer::paint(QPainter& painter) {
  const Contrast* shown = contrast();
  if (!shown) return;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setBrush(Qt::NoBrush);
  if (shown->difference.mismatches == std::ssize(shown->first_mismatches)) {
    for (const Index flat : shown->first_mismatches) outline(painter, flat, theme().error);
  }
  if (comparison_.focus() >= 0 && comparison_.focus() < shown->errors.size())
    outline(painter, comparison_.focus(), Qt::white);
}

bool MismatchLayer::press(const QMouseEvent& event) {
  const std::optional<Dims> element = canvas_.element_at(event.position());
  if (!contrast() || !element || event.button() != Qt::LeftButton) return false;
  comparison_.set_focus(flat_index(canvas_.plane().dims(), *element));
  return true;
}

}  // namespace fovea::ui
