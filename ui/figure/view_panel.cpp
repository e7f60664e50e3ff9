#include "ui/figure/view_panel.h"

#include <QPainter>

#include <cmath>
#include "core/render/overlay.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

// What the sliders say on screen.
QString slice_text(const Plane& plane) {
  QStringList parts;
  for (std::size_t axis = 0; axis < plane.dims().size(); ++axis) {
    const bool picks = plane.arrangement().roles[axis] == AxisRole::slider && plane.dims()[axis] > 1;
    parts << (picks ? QString::number(plane.arrangement().position[axis]) : ":");
  }
  while (!parts.isEmpty() && parts.last() == ":") parts.removeLast();
  return parts.isEmpty() ? "" : " at [" + parts.join(", ") + "]";
}

Legend legend_of(const Picture& picture) {
  Legend entries;
  if (picture.colouring.has_nan) entries.push_back({QColor(kNanColour), "NaN"});
  if (picture.colouring.has_infinity)
    entries.insert(entries.end(),
                   {{QColor(kPlusInfinityColour), "+inf"}, {QColor(kMinusInfinityColour), "−inf"}});
  const QStringList names = {
      {}, QObject::tr("repeated"), QObject::tr("spilled"), QObject::tr("dropped"), QObject::tr("unseen")};
  for (int mark = 1; picture.marks && mark < names.size(); ++mark) {
    if (std::memchr(picture.marks.bytes(), mark, picture.marks.size()))
      entries.push_back({QColor(colour_of(static_cast<Mark>(mark))), names[mark]});
  }
  return entries;
}

}  // namespace

QString caption_for(const Lines& labels, Index place, Index shown, Index number) {
  const Index which = std::ssize(labels) <= shown ? place : number;
  return which < std::ssize(labels) ? qs(labels[which]) : QString();
}

ViewPanel::ViewPanel(TensorView& view, const FigureOptions& options, const PagePlan& plan, bool map_alone,
                     int width, bool has_own_row)
    : view_(view),
      canvas_(view.canvas()),
      options_(options),
      plan_(plan),
      own_(canvas_.picture()),
      map_alone_(map_alone),
      has_rulers_(options.labels && options.page.has_rulers.value_or(width == 0)) {
  room_ = has_rulers_ ? canvas_.fit_room() : QMarginsF(1, 1, 1, 1) * (width > 0 ? 2 : 6);
  if (map_alone) {
    Picture picture = own_;
    Backdrop hidden = *picture.backdrop;
    hidden.opacity = 1;
    hidden.is_smooth = false;
    picture.backdrop = std::make_shared<Backdrop>(hidden);
    canvas_.set_picture(picture, true);
  }
  if (own_.plane.across().gap > 0 && !view.framing()) lay_out_tiles(width, has_own_row);
}

ViewPanel::~ViewPanel() { canvas_.set_picture(own_, true); }

double ViewPanel::room_under_tiles(double tile_width) const {
  constexpr double kLeastCaptioned = 22;
  if (!has_own_captions())
    return options_.labels ? std::max(canvas_.room_under_tiles(figure_font(), tile_width),
                                      tile_width >= kLeastCaptioned ? kTextLine : 0.0)
                           : 0;
  int tallest = 0;
  for (Index i = 0; i < canvas_.plane().tiles_shown(); ++i)
    tallest =
        std::max(tallest, paragraph(caption_of_tile(i), qFloor(tile_width), figure_font(), {}).size.height());
  return tallest + 2;
}

void ViewPanel::lay_out_tiles(int width, bool has_own_row) {
  Picture picture = canvas_.picture();
  Arrangement arrangement = picture.plane.arrangement();
  const Index count = picture.plane.tiles_shown();
  const bool wraps = std::ranges::count(arrangement.roles, AxisRole::grid) == 1;
  const auto lend = [&](double aspect) {
    picture.plane = picture.plane.rearranged(arrangement, aspect);
    canvas_.set_picture(picture, true);
  };
  if (wraps && plan_.blocks == 1 && options_.page.columns > 0) {
    arrangement.sheet_columns = options_.page.columns;
  } else if (wraps && width > 0) {
    constexpr int kLeastTile = 15;
    arrangement.sheet_columns =
        plan_.blocks > 1 && has_own_row ? balanced_columns(count, width / kLeastTile) : 0;
  }
  const double aspect = width > 0 && has_own_row ? 1.9 : 1;
  lend(aspect);
  if (width == 0 && !has_own_captions()) return;
  // The gaps are whole cells, and come as near as those allow to their size in units.
  const auto columns = static_cast<double>(picture.plane.across().tiles);
  const auto extent = static_cast<double>(picture.plane.across().extent);
  const double all = (width > 0 ? width : 500) - room_.left() - room_.right();
  const double gap = std::min(5.0, all / columns / 6);
  const double across_gap =
      std::max(1.0, std::round(gap * columns * extent / std::max(1.0, all - gap * (columns - 1))));
  const double scale = all / (columns * (extent + across_gap) - across_gap);
  const double under = room_under_tiles(extent * scale);
  arrangement.sheet_columns = wraps ? picture.plane.across().tiles : 0;
  arrangement.gaps = {
      static_cast<Index>(std::max(across_gap, std::ceil((under > 0 ? under + 2 : 0) / scale))),
      static_cast<Index>(across_gap)};
  room_.setBottom(under + 2);
  lend(aspect);
}

QRectF ViewPanel::cells() const {
  const CellBlock all = canvas_.plane().all();
  // Chosen images all get one size, whatever hangs over their edges.
  if (!options_.page.images.empty() || canvas_.plane().arrangement().gaps)
    return {0, 0, static_cast<double>(all.columns.stop), static_cast<double>(all.rows.stop)};
  return canvas_.figure_cells(view_.framing() ? std::optional(view_.framing()->cells) : std::nullopt);
}

std::vector<QRectF> ViewPanel::tiles() const {
  const Plane& plane = canvas_.plane();
  std::vector<QRectF> all;
  for (Index i = 0; plane.across().gap > 0 && i < plane.tiles_shown(); ++i)
    all.push_back(canvas_.camera().rect_of(CellBlock{plane.down().tile(i / plane.across().tiles),
                                                     plane.across().tile(i % plane.across().tiles)}));
  return all;
}

QString ViewPanel::caption_of_tile(Index place) const {
  const Plane& plane = canvas_.plane();
  return caption_for(options_.page.tile_captions, place,
                     plane.arrangement().tile_order && plane.tiles_shown() == plane.tiles_in_tensor()
                         ? 0
                         : plane.tiles_shown(),
                     plane.tile_number(place / plane.across().tiles, place % plane.across().tiles));
}

Panel ViewPanel::record(const Colouring& colouring) {
  Picture picture = canvas_.picture();
  if (!picture.colouring.tiles) picture.colouring = colouring;
  canvas_.set_picture(picture, true);
  const std::vector<QRectF> placed = tiles();
  const bool replaces_captions = has_own_captions() && !placed.empty();
  const QString name = picture.backdrop && !map_alone_ && options_.views.contains("map")
                           ? QObject::tr("Overlay")
                           : view_.title();
  Panel panel{
      name.left(1).toUpper() + name.mid(1), view_.detail() + slice_text(picture.plane),
      Drawing::record(canvas_.size(), figure_font(),
                      [&](QPainter& painter) {
                        canvas_.paint_figure(painter, {options_.labels && !replaces_captions, has_rulers_});
                      }),
      picture.colouring, legend_of(picture)};
  std::ranges::copy(canvas_.legend(), std::back_inserter(panel.legend));
  const bool has_levels = picture.colouring.lo == 0 && (picture.colouring.hi == 255 ||
                                                        (picture.colouring.hi == 1 && plan_.block_width > 0));
  if (picture.plane.channels() > 1) panel.colour_bar->map = ColourMap::grey;
  if (picture.colouring.photo ||
      (has_levels &&
       (picture.plane.channels() > 1 || (plan_.block_width > 0 && picture.colouring.map == ColourMap::grey))))
    panel.colour_bar.reset();
  for (Index i = 0; i < std::ssize(placed); ++i) {
    if (i < picture.plane.across().tiles) panel.tile_columns.push_back(placed[i]);
    if (i % picture.plane.across().tiles == 0) panel.tile_rows.push_back(placed[i]);
    if (replaces_captions)
      panel.content.add(paragraph(caption_of_tile(i), qFloor(placed[i].width()), figure_font(), theme().text,
                                  Qt::AlignHCenter),
                        placed[i].bottomLeft() + QPointF(0, 2));
  }
  return panel;
}

}  // namespace fovea::ui
