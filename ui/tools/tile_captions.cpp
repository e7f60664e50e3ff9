#include "ui/tools/tile_captions.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/views/placement/image_tiles.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

const StepResult* TileCaptions::shown_glimpses() const {
  const bool shows_patches = shows_output_ && session_.attention.output_mode() == OutputMode::patches;
  const StepResult* result = shows_patches ? session_.results.current() : nullptr;
  const bool glimpses = result && result->call.op->windows && result->call.op->forward.empty();
  return glimpses && result->output.dims() == canvas_.plane().dims() ? result : nullptr;
}

void TileCaptions::paint_captions(QPainter& painter, const std::vector<Caption>& captions) const {
  if (!canvas_.shows_labels()) return;
  // All take the same form, so that they read alike.
  const QFontMetricsF metrics(painter.font());
  qsizetype form = 0;
  for (const auto& [rect, texts] : captions) {
    while (form + 1 < texts.size() && metrics.horizontalAdvance(texts[form]) > rect.width()) ++form;
  }
  for (const Caption& caption : captions) paint_caption(painter, caption, form);
}

void TileCaptions::paint_caption(QPainter& painter, const Caption& caption, qsizetype form) const {
  const auto& [rect, texts] = caption;
  const PlaneSide& down = canvas_.plane().down();
  const QFontMetricsF metrics(painter.font());
  const double spare =
      down.tiles > 1 ? static_cast<double>(down.gap) * canvas_.camera().scale - metrics.height() : 8;
  if (spare < (canvas_.is_sheet() ? -2 : 6)) {
    // With no room below, the shortest text goes into the corner.
    const QRectF tag(rect.topLeft(), QSizeF(metrics.horizontalAdvance(texts.last()) + 6, metrics.height()));
    if (tag.width() > 0.62 * rect.width() || tag.height() > 0.5 * rect.height()) return;
    painter.fillRect(tag, QColor(0, 0, 0, 150));
    painter.setPen(Qt::white);
    return painter.drawText(tag, Qt::AlignCenter, texts.last());
  }
  if (metrics.horizontalAdvance(texts[form]) > rect.width() + 4) return;
  painter.setPen(theme().muted);
  painter.drawText(rect.bottomLeft() + QPointF(0, metrics.ascent() + std::clamp(spare - 2, 0.0, 4.0)),
                   texts[form]);
}

void TileCaptions::paint_glimpses(QPainter& painter, const StepResult& result) const {
  const GlimpseGeometry geometry = result.call.op->windows(result.call);
  const Tensor& offsets = result.call.inputs[result.call.op->input_with(InputRole::offsets)];
  std::vector<Caption> captions;
  for (const ImageTile& tile : image_tiles(canvas_, geometry.stacked())) {
    const Index glimpse = tile.image / geometry.scales;
    const Index level = tile.image % geometry.scales;
    const Index number = glimpse - geometry.glimpses_of(geometry.image_of(glimpse)).start;
    const Window window = window_at(geometry.level(level), offsets, glimpse);
    const QRectF rect = canvas_.camera().rect_of(tile.cells);
    if (session_.attention.input_mode() != InputMode::windows && number >= session_.attention.steps_taken()) {
      // Still to come.
      painter.fillRect(rect.adjusted(-1, -1, 1, 1),
                       with_alpha(theme().dark ? theme().canvas : Qt::white, 215));
      continue;
    }
    if (const Window inside = window.cut_to(geometry.in);
        !window.is_inside(geometry.in) && share_inside(window, geometry.in) > 0) {
      const auto within = [&](Range cut, Range whole) {
        return Range{(cut.start - whole.start) >> level, (cut.stop - whole.start) >> level};
      };
      painter.setPen(QColor(255, 255, 255, 220));
      painter.drawRect(canvas_.camera().rect_of(
          tile.place({within(inside.rows, window.rows), within(inside.columns, window.columns)})));
    }
    const double width = glimpse == session_.glimpses.selected() ? 3 : 2;
    painter.setPen(QPen(glimpse_colour(number), width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(rect.adjusted(-width / 2, -width / 2, width / 2, width / 2));
    QString name = geometry.per_image == 1 && geometry.in.images > 1 ? tr("image %1").arg(glimpse)
                                                                     : QString::number(number);
    const QString widening = QString("×%1").arg(1 << level);
    const QString shortest = level > 0 ? widening : name;
    if (geometry.scales > 1) name += " " + widening;
    captions.push_back(
        {rect,
         {tr("%1  row %2, col %3").arg(name).arg(window.rows.start).arg(window.columns.start),
          QString("%1  %2, %3").arg(name).arg(window.rows.start).arg(window.columns.start), name, shortest}});
  }
  paint_captions(painter, captions);
}

void TileCaptions::paint_indices(QPainter& painter) const {
  const Plane& plane = canvas_.plane();
  if (plane.down().gap == 0 || static_cast<double>(plane.across().extent) * canvas_.camera().scale < 24)
    return;
  std::vector<Caption> captions;
  for (const CellBlock& tile : plane.blocks_of(Box::of_all(plane.dims()), canvas_.visible_cells())) {
    const Dims index = unflatten(plane.dims(), plane.flat_at(tile.rows.start, tile.columns.start).value());
    QStringList positions;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
      if (plane.arrangement().roles[axis] == AxisRole::grid) positions << QString::number(index[axis]);
    }
    captions.push_back({canvas_.camera().rect_of(tile), {positions.join(", ")}});
  }
  paint_captions(painter, captions);
}

void TileCaptions::paint(QPainter& painter) {
  const StepResult* result = shown_glimpses();
  result ? paint_glimpses(painter, *result) : paint_indices(painter);
}

bool TileCaptions::press(const QMouseEvent& event) {
  const StepResult* result = shown_glimpses();
  const std::optional<Dims> index = canvas_.element_at(event.position());
  if (result && index && session_.results.is_fresh(session_.document.current())) {
    const GlimpseGeometry& geometry = session_.glimpses.geometry();
    session_.glimpses.select(geometry.stacked().pixel(flat_index(result->output.dims(), *index)).image /
                             geometry.scales);
  }
  return false;
}

}  // namespace fovea::ui
