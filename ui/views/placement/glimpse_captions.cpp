#include "ui/views/placement/glimpse_captions.h"

#include <QMouseEvent>
#include <QPainter>

#include "core/placement/places.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

QStringList glimpse_names(const Placing& placing, Index glimpse, Index level, const Window& bounds) {
  QString name = placing.per_image == 1 && placing.in.images > 1 && !placing.names_images
                     ? QObject::tr("image %1").arg(glimpse)
                     : QString::number(glimpse - placing.places_of(placing.image_of(glimpse)).start);
  const QString widening = QString("×%1").arg(1 << level);
  const QString shortest = level > 0 ? widening : name;
  if (placing.levels > 1) name += " " + widening;
  return {QObject::tr("%1  row %2, col %3").arg(name).arg(bounds.rows.start).arg(bounds.columns.start),
          QString("%1  %2, %3").arg(name).arg(bounds.rows.start).arg(bounds.columns.start), name, shortest};
}

}  // namespace

const StepResult* GlimpseCaptions::shown_glimpses() const {
  const StepResult* result =
      session_.attention.output_mode() == OutputMode::patches ? session_.results.current() : nullptr;
  return result && gives_patches(*result->call.op) &&
                 (shows_selection() ? selection_.output == result->output
                                    : result->output.dims() == canvas_.plane().dims())
             ? result
             : nullptr;
}

void GlimpseCaptions::paint_image_edge(QPainter& painter, const QRectF& patch, const Footprint& footprint,
                                       const ImageGeometry& image) const {
  if (const double share = share_inside(footprint, image); share == 0 || share == 1) return;
  QPolygonF edge;
  for (const Point corner : Footprint::of({{0, image.height}, {0, image.width}}).corners) {
    const Point share = footprint.share_at(corner);
    edge << patch.topLeft() + QPointF(share.x * patch.width(), share.y * patch.height());
  }
  painter.setPen(QColor(255, 255, 255, 220));
  footprint.is_upright() ? painter.drawRect(edge.boundingRect() & patch)
                         : painter.drawPolygon(edge.intersected(patch));
}

void GlimpseCaptions::paint(QPainter& painter) {
  const StepResult* result = shown_glimpses();
  if (!result) return;
  const Placing placing = placing_of(result->call);
  const Tensor& places = result->call.inputs[places_input(*result->call.op)];
  const Attention& attention = session_.attention;
  std::vector<TileCaption> captions;
  const GlimpseEditor& editor = session_.glimpses;
  // The result may be an edit behind the editor.
  const bool is_current = editor.active() && editor.placing().count() == placing.count();
  ImageGeometry patches = placing.stacked();
  if (shows_selection()) patches.images = std::ssize(selection_.glimpses);
  for (const ImageTile& tile : image_tiles(canvas_, patches)) {
    const Index glimpse = shows_selection() ? selection_.glimpses[tile.image] : tile.image / placing.levels;
    const Index level = tile.image % placing.levels;
    const Index number = glimpse - placing.places_of(placing.image_of(glimpse)).start;
    const QRectF rect = canvas_.camera().rect_of(tile.cells);
    if ((attention.input_mode() != InputMode::windows && number >= attention.steps_taken()) ||
        result->call.is_blank(glimpse) || (is_current && !editor.is_shown(glimpse))) {
      // Still to come, padding or hidden.
      painter.fillRect(rect.adjusted(-1, -1, 1, 1), with_alpha(theme().dark ? theme().canvas : Qt::white,
                                                               result->call.is_blank(glimpse) ? 255 : 215));
      continue;
    }
    const Footprint footprint = placing.footprint(place_at(places, placing, glimpse), level);
    if (!footprint.is_finite()) continue;
    paint_image_edge(painter, rect, footprint, placing.in);
    draw_frame(painter, rect, glimpse_colour(is_current ? editor.colour_of(glimpse) : number),
               (glimpse == editor.selected() ? 3 : 2) * (rect.width() < 30 ? 0.5 : 1));
    QStringList& names =
        captions.emplace_back(TileCaption{rect, glimpse_names(placing, glimpse, level, footprint.bounds())})
            .texts;
    // A turned footprint has no first row.
    if (!footprint.is_upright()) names[0] = names[1] = names[2];
    if (const QString name = is_current ? editor.name_of(glimpse) : ""; !name.isEmpty())
      names =
          QStringList{name, name, name.section(' ', 0, editor.notes().scores.empty() ? -1 : -2), names[3]};
  }
  paint_tile_captions(painter, canvas_, captions);
}

bool GlimpseCaptions::press(const QMouseEvent& event) {
  const StepResult* result = shown_glimpses();
  const std::optional<Dims> index = canvas_.element_at(event.position());
  if (result && index && session_.results.is_fresh(session_.document.current())) {
    const Placing& placing = session_.glimpses.placing();
    Pixel cell = placing.stacked().pixel(flat_index(canvas_.plane().dims(), *index));
    if (shows_selection()) cell.image = selection_.glimpses[cell.image];
    const Pick pick{kOutput, unflatten(result->output.dims(), placing.stacked().flat(cell))};
    const bool picks = shows_selection();
    session_.glimpses.select(cell.image / placing.levels);
    if (picks) session_.picker.pin(pick);
  }
  return false;
}

}  // namespace fovea::ui
