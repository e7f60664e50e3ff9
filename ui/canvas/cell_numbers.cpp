#include "ui/canvas/cell_numbers.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/render/ranges.h"
#include "core/tensor/values.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

QColor ink_on(Argb colour) {
  const int lightness = qGray(colour) + (255 - qAlpha(colour)) * qGray(theme().canvas.rgb()) / 255;
  return lightness > 135 ? QColor(0, 0, 0, 220) : QColor(255, 255, 255, 235);
}

}  // namespace

std::string fitted_number(const Scalar& value, int room) {
  std::string text = value.text();
  if (std::ssize(text) <= room) return text;
  if (value.dtype() == DType::boolean) return text.substr(0, 1);
  for (int digits = room; digits > 0 && is_floating(value.dtype()); --digits) {
    text =
        replace_all(replace_all(fmt::format("{:.{}g}", value.to_double(), digits), "e-0", "e-"), "e+0", "e");
    if (std::ssize(text) <= room) return text;
  }
  // As a last resort, -0.003 loses its leading zero.
  if (const std::size_t zero = text.starts_with("-0.") ? 1 : 0; text.substr(zero).starts_with("0."))
    text.erase(zero, 1);
  return std::ssize(text) <= room ? text : "";
}

QString symbol_of(Mark mark) { return QStringList{"", "+", "↷", "×"}[static_cast<int>(mark)]; }

void paint_cell_numbers(QPainter& painter, const Picture& picture, const Camera& camera,
                        const CellBlock& visible) {
  const Plane& plane = picture.plane;
  const double side = camera.scale;
  const Index channels = plane.channels();
  const bool whole = picture.tensor && !is_floating(picture.tensor.dtype());
  if (plane.empty() || picture.backdrop ||
      side < std::max(whole ? 24.0 : 34.0, 13.0 * static_cast<double>(channels)))
    return;
  painter.save();
  QFont font = fixed_font();
  font.setPixelSize(std::clamp(static_cast<int>(side / static_cast<double>(channels + 3)), 10, 14));
  painter.setFont(font);
  const QFontMetricsF metrics(font);
  const auto room = static_cast<int>((side * 0.9 - 1) / metrics.horizontalAdvance('0'));
  const Range rows = visible.rows.cut_to(plane.down().length());
  const Range columns = visible.columns.cut_to(plane.across().length());
  for (Index y = rows.start; y < rows.stop; ++y) {
    for (Index x = columns.start; x < columns.stop; ++x) {
      const std::optional<Index> flat = plane.flat_at(y, x);
      if (!flat || (y > rows.start && flat == plane.flat_at(y - 1, x)) ||
          (x > columns.start && flat == plane.flat_at(y, x - 1)))
        continue;
      const Run run{*flat, channels, plane.channel_stride()};
      std::array<double, 4> values{};
      read_values(picture.tensor, run, values.data());
      Argb colour = 0;
      colour_cells(colouring_at(picture, y, x), values.data(), channels, 1, &colour);
      const Mark mark = picture.marks ? picture.marks.data<Mark>()[*flat] : Mark::none;
      if (mark == Mark::unseen) continue;
      painter.setPen(ink_on(mark == Mark::none ? colour : colour_of(mark)));
      const QRectF cell = camera.rect_of(CellBlock{{y, y + 1}, {x, x + 1}});
      for (Index c = 0; c < channels; ++c) {
        const std::string text = fitted_number(picture.tensor.flat_at(run[c]), room);
        const double line = static_cast<double>(c) - static_cast<double>(channels) / 2;
        painter.drawText(
            cell.center() + QPointF(-metrics.horizontalAdvance('0') * static_cast<double>(text.size()) / 2,
                                    line * metrics.height() + metrics.ascent()),
            qs(text));
      }
      if (mark != Mark::none)
        painter.drawText(cell.adjusted(0, -1, -2, 0), Qt::AlignRight | Qt::AlignTop, symbol_of(mark));
    }
  }
  painter.restore();
}

}  // namespace fovea::ui
