#include "ui/views/placement/ruler_layer.h"

#include <QPainter>

#include <cmath>
#include "ui/tools/image_tiles.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/ticks.h"

namespace fovea::ui {

void RulerLayer::paint(QPainter& painter) {
  if (!editor_.active() || !canvas_.shows_rulers() || canvas_.is_sheet()) return;
  const Placing& placing = editor_.placing();
  const std::vector<ImageTile> tiles = image_tiles(canvas_, placing.in);
  const auto tile = std::ranges::find(tiles, editor_.image(), &ImageTile::image);
  if (tile == tiles.end()) return;
  const Camera& camera = canvas_.camera();
  const QPointF corner = camera.to_screen(tile->corner());
  const double band_height = kRoom.top() - 6;
  const double band_width = kRoom.left() - 6;
  const QColor backing = with_alpha(theme().canvas, 225);
  painter.fillRect(QRectF(0, 0, canvas_.width(), band_height), backing);
  painter.fillRect(QRectF(0, band_height, band_width, canvas_.height()), backing);
  painter.setPen(theme().muted);

  const PointUnits units = placing.units.value_or(PointUnits());
  const auto for_ticks = [&](const AxisScale& scale, double edge, double first, double last, double spacing,
                             const auto& draw) {
    const auto offset_at_pixel = [&](double pixel) {
      return scale.coordinate((pixel - edge) / camera.scale);
    };
    const double least_step =
        std::max(spacing / camera.scale / scale.pixels_per_unit, units.counts_pixels ? 1.0 : 0);
    for (const Tick& tick : ticks_between(offset_at_pixel(first), offset_at_pixel(last), least_step)) {
      draw(std::round(edge + scale.point(tick.value) * camera.scale), tick.label);
    }
  };
  for_ticks(units.across, corner.x(), band_width + 4, canvas_.width() - 12, 62,
            [&](double x, const QString& label) {
              painter.fillRect(QRectF(x, band_height - 5, 1, 5), theme().muted);
              painter.drawText(QRectF(x - 50, 0, 100, band_height - 5), Qt::AlignCenter, label);
            });
  for_ticks(
      units.down, corner.y(), band_height + 6, canvas_.height() - 6, 44, [&](double y, const QString& label) {
        painter.fillRect(QRectF(band_width - 5, y, 5, 1), theme().muted);
        painter.drawText(QRectF(0, y - 10, band_width - 8, 20), Qt::AlignRight | Qt::AlignVCenter, label);
      });
}

}  // namespace fovea::ui
