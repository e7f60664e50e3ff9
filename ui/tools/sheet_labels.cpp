#include "ui/tools/sheet_labels.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/widgets/theme.h"

namespace fovea::ui {

void SheetLabels::show(const Tensor& sheet, const QStringList& labels) {
  sheet_ = sheet;
  labels_ = labels;
  canvas_.update();
}

double SheetLabels::room_under_tiles(const QFont& font, double width) const {
  double tallest = 0;
  for (const QString& label : is_shown() ? labels_ : QStringList())
    tallest = std::max(
        tallest,
        QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 200), Qt::TextWordWrap, label).height() + 2);
  return tallest;
}

void SheetLabels::paint(QPainter& painter) {
  if (!is_shown() || !canvas_.shows_labels()) return;
  const Plane& plane = canvas_.plane();
  for (const CellBlock& tile : plane.blocks_of(Box::of_all(plane.dims()), canvas_.visible_cells()))
    paint_label(painter, canvas_.camera().rect_of(tile),
                unflatten(plane.dims(), plane.flat_at(tile.rows.start, tile.columns.start).value())[0]);
}

bool SheetLabels::press(const QMouseEvent& event) {
  const std::optional<Dims> index = is_shown() ? canvas_.element_at(event.position()) : std::nullopt;
  if (index) clicked_(index->at(0));
  return index.has_value();
}

void SheetLabels::paint_label(QPainter& painter, const QRectF& tile, Index number) const {
  constexpr int kFlags = Qt::AlignLeft | Qt::AlignTop | Qt::TextWordWrap;
  const QString& text = labels_[number];
  const PlaneSide& down = canvas_.plane().down();
  QRectF label = painter.boundingRect(QRectF(tile.bottomLeft() + QPointF(0, 1), QSizeF(tile.width(), 200)),
                                      kFlags, text);
  const bool fits_below = label.height() <= (down.tiles > 1 || canvas_.plane().arrangement().gaps
                                                 ? static_cast<double>(down.gap) * canvas_.camera().scale
                                                 : 22);
  if (!fits_below) {
    label.moveBottomLeft(tile.bottomLeft() + QPointF(2, 0));
    painter.fillRect(label.adjusted(-2, 0, 3, 0), QColor(0, 0, 0, 170));
  }
  painter.setPen(fits_below ? theme().text : Qt::white);
  painter.drawText(label.adjusted(0, 0, 1, 0), kFlags, text);
}

}  // namespace fovea::ui
