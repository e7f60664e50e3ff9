#include "ui/tools/pick_tool.h"

#include <QCoreApplication>
#include <QMouseEvent>
#include <QPainter>
#include <cmath>

namespace fovea::ui {

std::optional<std::pair<Index, Index>> arrow_step(const QKeyEvent& event) {
  const Index step = event.modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1;
  switch (event.key()) {
    case Qt::Key_Left: return {{0, -step}};
    case Qt::Key_Right: return {{0, step}};
    case Qt::Key_Up: return {{-step, 0}};
    case Qt::Key_Down: return {{step, 0}};
    default: return std::nullopt;
  }
}

PickTool::PickTool(Canvas& canvas, Picker& picker) : canvas_(canvas), picker_(picker) {
  connect(&picker, &Picker::changed, &canvas, &Canvas::update_with_next_frame);
}

std::optional<Pick> PickTool::pick_at(QPointF point) const {
  std::optional<Dims> index = canvas_.element_at(point);
  if (!index || side_ == kNoSide) return std::nullopt;
  // A cell large enough to list its channels is picked by the line under the mouse.
  const Plane& plane = canvas_.plane();
  const int axis = plane.arrangement().axis_with(AxisRole::channels);
  if (axis >= 0 && canvas_.camera().scale >= 13.0 * static_cast<double>(plane.channels())) {
    const double y = canvas_.camera().to_plane(point).y();
    (*index)[axis] = static_cast<Index>((y - std::floor(y)) * static_cast<double>(plane.channels()));
  }
  return Pick{side_, *index};
}

void PickTool::outline(QPainter& painter, const Box& box, const QColor& colour) const {
  constexpr double kLeastSide = 7;
  for (const CellBlock& block : canvas_.plane().blocks_of(box, canvas_.visible_cells())) {
    QRectF rect = canvas_.camera().rect_of(block);
    const QPointF centre = rect.center();
    rect.setSize(rect.size().expandedTo({kLeastSide, kLeastSide}));
    rect.moveCenter(centre);
    // Two tones, so that it shows on any picture.
    painter.setPen(QPen(QColor(0, 0, 0, 190), 4, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(rect.toRect());
    painter.setPen(QPen(colour, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(rect.toRect());
  }
}

void PickTool::paint(QPainter& painter) {
  constexpr std::size_t kMostOutlined = 1000;
  const Insight& insight = picker_.insight();
  if (const auto related = insight.related.find(side_); related != insight.related.end()) {
    for (std::size_t i = 0; i < std::min(related->second.size(), kMostOutlined); ++i)
      outline(painter, related->second[i], QColor(0xffd84d));
  }
  if (insight.pick && insight.pick->side == side_)
    outline(painter, Box::of_element(insight.pick->index), Qt::white);
}

bool PickTool::press(const QMouseEvent& event) {
  const std::optional<Pick> pick = pick_at(event.position());
  if (pick) picker_.pin(*pick);
  return pick.has_value();
}

bool PickTool::move(const QMouseEvent& event) {
  picker_.hover(pick_at(event.position()));
  if (side_ == kNoSide) {
    const Picture& picture = canvas_.picture();
    const std::optional<Dims> index = canvas_.element_at(event.position());
    const bool has_value = index && !(picture.marks && picture.marks.at(*index).to_double() != 0);
    show_readout(has_value ? readout_text(picture.tensor, *index,
                                          picture.plane.arrangement().axis_with(AxisRole::channels))
                           : "");
  }
  return false;
}

void PickTool::leave() {
  picker_.hover(std::nullopt);
  if (side_ == kNoSide) show_readout({});
}

void PickTool::show_readout(const QString& text) const {
  QStatusTipEvent tip(text);
  QCoreApplication::sendEvent(canvas_.window(), &tip);
}

bool PickTool::key(const QKeyEvent& event) {
  if (side_ == kNoSide) return false;
  const Plane& plane = canvas_.plane();
  const Arrangement& arrangement = plane.arrangement();
  const std::optional<Pick> current = picker_.pick();
  const bool here = current && current->side == side_ && is_inside(plane.dims(), current->index);
  Pick next = here ? *current : Pick{side_, arrangement.position};
  const auto advance = [&](int axis, Index by) {
    if (axis >= 0 && here)
      next.index[axis] = std::clamp<Index>(next.index[axis] + by, 0, plane.dims()[axis] - 1);
  };
  const int grid = arrangement.axis_with(AxisRole::grid);
  if (const auto step = arrow_step(event)) {
    const bool wrapped_vector = grid >= 0 && plane.across().gap == 0;
    advance(wrapped_vector ? grid : arrangement.axis_with(AxisRole::rows),
            step->first * (wrapped_vector ? plane.across().tiles : 1));
    advance(wrapped_vector ? grid : arrangement.axis_with(AxisRole::columns), step->second);
  } else if (event.key() == Qt::Key_PageUp || event.key() == Qt::Key_PageDown) {
    advance(grid, event.key() == Qt::Key_PageUp ? -1 : 1);
  } else if (const int axis = arrangement.axis_with(AxisRole::channels);
             event.key() == Qt::Key_C && axis >= 0) {
    next.index[axis] = (next.index[axis] + 1) % plane.channels();
  } else {
    return false;
  }
  picker_.pin(next);
  return true;
}

}  // namespace fovea::ui
