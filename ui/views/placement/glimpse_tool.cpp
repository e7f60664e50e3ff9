#include "ui/views/placement/glimpse_tool.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/tools/pick_tool.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr Index kMostNumbered = 100;
constexpr double kHandleReach = 7;
constexpr std::array kCorners = {Qt::TopLeftCorner, Qt::TopRightCorner, Qt::BottomLeftCorner,
                                 Qt::BottomRightCorner};

bool is_left(Qt::Corner corner) { return corner == Qt::TopLeftCorner || corner == Qt::BottomLeftCorner; }
bool is_top(Qt::Corner corner) { return corner == Qt::TopLeftCorner || corner == Qt::TopRightCorner; }

QPointF corner_of(const QRectF& rect, Qt::Corner corner) {
  return {is_left(corner) ? rect.left() : rect.right(), is_top(corner) ? rect.top() : rect.bottom()};
}

// One end moves by `by`, and never past the other.
Range stretched(Range range, bool at_start, Index by) {
  return at_start ? Range{std::min(range.start + by, range.stop - 1), range.stop}
                  : Range{range.start, std::max(range.stop + by, range.start + 1)};
}

// The pen runs just outside the cells, so that none of them is hidden.
void frame(QPainter& painter, const QRectF& rect, const QColor& colour, double width) {
  painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawRect(rect.adjusted(-width / 2, -width / 2, width / 2, width / 2));
}

}  // namespace

GlimpseTool::GlimpseTool(Canvas& canvas, Session& session)
    : canvas_(canvas),
      document_(session.document),
      editor_(session.glimpses),
      attention_(session.attention),
      picker_(session.picker) {
  connect(&editor_, &GlimpseEditor::changed, this, [this] {
    if (!editor_.active()) canvas_.unsetCursor();
    canvas_.update();
  });
}

std::vector<ImageTile> GlimpseTool::tiles() const {
  return editor_.active() ? image_tiles(canvas_, editor_.geometry().in) : std::vector<ImageTile>();
}

Range GlimpseTool::drawn_glimpses(const ImageTile& tile) const {
  const Range all = editor_.geometry().glimpses_of(tile.image);
  return {all.start, std::min(all.stop, all.start + most_glimpses_drawn(canvas_))};
}

Offset GlimpseTool::offset_for_point(QPointF in_image) const {
  const GlimpseGeometry& geometry = editor_.geometry();
  const auto along = [&](double point, Index extent) {
    const OffsetScale scale = offset_scale(geometry.coordinates, extent);
    const double unit =
        std::pow(10, std::ceil(std::log10(scale.pixels_per_unit * std::max(1.0, canvas_.camera().scale))));
    return offset_as_float(std::round(scale.offset(point) * unit) / unit + 0.0);
  };
  return {along(in_image.y(), geometry.in.height), along(in_image.x(), geometry.in.width)};
}

void GlimpseTool::paint_glimpse(QPainter& painter, const ImageTile& tile, Index glimpse) const {
  const std::optional<Window> window = editor_.window(glimpse);
  if (!window) return;
  const Camera& camera = canvas_.camera();
  const Range all = editor_.geometry().glimpses_of(tile.image);
  const QColor colour = glimpse_colour(glimpse - all.start);
  for (Index level = 1; level < editor_.geometry().scales; ++level) {
    const QRectF wider = camera.rect_of(tile.place(editor_.window(glimpse, level).value()));
    frame(painter, wider, QColor(0, 0, 0, 70), 2.5);
    frame(painter, wider, colour, 1.5);
  }
  const QRectF rect = camera.rect_of(tile.place(*window));
  frame(painter, rect, QColor(0, 0, 0, 90), 3);
  frame(painter, rect, colour, 2);
  const bool selected = glimpse == editor_.selected();
  for (const Qt::Corner corner : kCorners) {
    if (selected && !canvas_.is_drawing_figure() && !canvas_.is_sheet())
      painter.fillRect(
          QRectF(corner_of(rect.adjusted(-1, -1, 1, 1), corner) - QPointF(3.5, 3.5), QSizeF(7, 7)), colour);
  }
  if (shows_path()) return;

  const QPointF point = camera.to_screen(tile.corner() + point_of(editor_.offset(glimpse)));
  if (QRectF(canvas_.rect()).contains(point)) {
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 140), 4), QPen(colour, 2)}) {
      painter.setPen(pen);
      painter.drawLines(QList{QLineF(point - QPointF(5, 0), point + QPointF(5, 0)),
                              QLineF(point - QPointF(0, 5), point + QPointF(0, 5))});
    }
  }
  if (all.size() <= kMostNumbered || selected) {
    const QString number = QString::number(glimpse - all.start);
    const QFontMetricsF metrics(painter.font());
    // A window that has left a fitted view leaves its number at the edge, with an arrow toward it.
    const QRectF view = QRectF(canvas_.rect()) - canvas_.fit_room();
    const bool is_away = canvas_.is_fitted() && !rect.intersects(canvas_.rect());
    const QString arrow = rect.top() > view.bottom()
                              ? "↓"
                              : (rect.bottom() < view.top() ? "↑" : (rect.left() > view.right() ? "→" : "←"));
    const QString label = is_away ? number + arrow : number;
    QRectF tag(rect.left() - 2, rect.top() - metrics.height() - 3, metrics.horizontalAdvance(label) + 9,
               metrics.height() + 1);
    if (is_away)
      tag.moveTo(std::max(view.left(), std::min(tag.left(), view.right() - tag.width())),
                 std::max(view.top(), std::min(tag.top(), view.bottom() - tag.height())));
    painter.fillRect(tag, colour);
    painter.setPen(Qt::black);
    painter.drawText(tag, Qt::AlignCenter, label);
  }
}

void GlimpseTool::paint(QPainter& painter) {
  QFont font = painter.font();
  font.setBold(true);
  painter.setFont(font);
  for (const ImageTile& tile : tiles()) {
    clip_to_tile(painter, canvas_, tile);
    const Range glimpses = drawn_glimpses(tile);
    if (shows_path()) {
      if (editor_.selected() >= 0)
        paint_glimpse(painter, tile, glimpses.start + attention_.steps_taken() - 1);
      continue;
    }
    for (Index glimpse = glimpses.start; glimpse < glimpses.stop; ++glimpse) {
      if (glimpse != editor_.selected()) paint_glimpse(painter, tile, glimpse);
    }
    if (editor_.geometry().glimpses_of(tile.image).contains(editor_.selected()))
      paint_glimpse(painter, tile, editor_.selected());
  }
}

QRectF GlimpseTool::reach() const {
  QRectF all;
  if (!editor_.active() || canvas_.is_sheet()) return all;
  for (const ImageTile& tile : tiles()) {
    const Range glimpses = drawn_glimpses(tile);
    for (Index glimpse = glimpses.start; glimpse < glimpses.stop; ++glimpse) {
      if (shows_path() && editor_.selected() < 0) {
        // Only the path's points are drawn.
        const QPointF point = tile.corner() + point_of(editor_.offset(glimpse));
        const double radius = static_cast<double>(editor_.geometry().in.height) / 24;
        if (editor_.window(glimpse))
          all |= QRectF(point, QSizeF(0, 0)).adjusted(-radius, -radius, radius, radius);
        continue;
      }
      const Window window = editor_.window(glimpse, editor_.geometry().scales - 1).value_or(Window());
      const auto at = [&](Index y, Index x) {
        return tile.corner() + QPointF(static_cast<double>(x), static_cast<double>(y));
      };
      // Room for its number too.
      const QPointF tag(0, shows_path() ? 0 : static_cast<double>(editor_.geometry().in.height) / 16);
      all |= QRectF(at(window.rows.start, window.columns.start) - tag,
                    at(window.rows.stop, window.columns.stop));
    }
  }
  return all;
}

std::optional<GlimpseTool::Grip> GlimpseTool::grip_at(QPointF point) const {
  std::optional<Grip> found;
  bool on_node = false;
  for (const ImageTile& tile : tiles()) {
    const Range glimpses = drawn_glimpses(tile);
    for (Index glimpse = glimpses.start; glimpse < glimpses.stop; ++glimpse) {
      const std::optional<Window> window = editor_.window(glimpse);
      if (!window) continue;
      const QRectF rect = canvas_.camera().rect_of(tile.place(*window));
      Grip grip{tile, glimpse, *window, editor_.offset(glimpse), canvas_.camera().to_plane(point)};
      if (shows_path()) {
        const QPointF node = canvas_.camera().to_screen(tile.corner() + point_of(grip.offset));
        if (QLineF(point, node).length() <= PathLayer::kNodeRadius &&
            (!on_node || glimpse == editor_.selected() || found->glimpse != editor_.selected())) {
          found = grip;
          on_node = true;
        }
        if (on_node || glimpse != editor_.selected() || canvas_.is_sheet()) continue;
      }
      // The middle of a tiny window still moves it.
      const bool in_middle = (point - rect.center()).manhattanLength() <
                             std::max(3.0, std::min(rect.width(), rect.height()) / 2);
      for (const Qt::Corner corner : kCorners) {
        if (!in_middle && QLineF(point, corner_of(rect, corner)).length() <= kHandleReach)
          grip.corner = corner;
      }
      if (!grip.corner && !rect.adjusted(-3, -3, 3, 3).contains(point)) continue;
      // The topmost wins: the selected one, or else the last drawn.
      if (glimpse == editor_.selected() && !shows_path()) return grip;
      found = grip;
    }
  }
  return found;
}

bool GlimpseTool::press(const QMouseEvent& event) {
  // With Ctrl the click picks the element instead.
  if (event.modifiers().testFlag(Qt::ControlModifier)) return false;
  gesture_ = document_.new_gesture();
  const bool opens_image = canvas_.is_sheet() && event.type() == QEvent::MouseButtonDblClick;
  grip_ = opens_image ? std::nullopt : grip_at(event.position());
  if (grip_) {
    editor_.select(grip_->glimpse);
    return true;
  }
  for (const ImageTile& tile : tiles()) {
    if (!canvas_.camera().rect_of(tile.cells).contains(event.position())) continue;
    if (canvas_.is_sheet()) {
      editor_.show_image(tile.image);
      if (opens_image) attention_.set_modes(InputMode::path, attention_.output_mode());
      return true;
    }
    const QPointF at = canvas_.camera().to_plane(event.position());
    editor_.select(-1);
    // A path is most often a model's own, which a stray click must not lengthen.
    if (shows_path() && event.type() != QEvent::MouseButtonDblClick) return false;
    editor_.add(tile.image, offset_for_point(at - tile.corner()), gesture_);
    if (const Index added = editor_.selected(); added >= 0)
      grip_ = Grip{tile, added, editor_.window(added).value(), editor_.offset(added), at};
    return true;
  }
  if (editor_.active()) editor_.select(-1);
  return false;
}

// While a glimpse moves, its own arithmetic is what the user wants to read.
void GlimpseTool::explain_middle(Index glimpse) {
  const Signature& signature = *document_.current_signature();
  const GlimpseGeometry& geometry = editor_.geometry();
  if (!signature.op->forward.empty() || geometry.glimpses.image_size() == 0) return;
  const Pixel middle{glimpse * geometry.scales, geometry.glimpses.height / 2, geometry.glimpses.width / 2};
  const Pick pick{kOutput, unflatten(signature.output.shape.dims(), geometry.stacked().flat(middle))};
  if (picker_.is_hovering() || picker_.pick() != pick) picker_.pin(pick);
}

void GlimpseTool::drag(QPointF point) {
  const Grip grip = grip_.value();
  explain_middle(grip.glimpse);
  const QPointF by = canvas_.camera().to_plane(point) - grip.pressed_at;
  if (grip.corner) {
    return editor_.reshape(grip.glimpse,
                           {stretched(grip.window.rows, is_top(*grip.corner), std::llround(by.y())),
                            stretched(grip.window.columns, is_left(*grip.corner), std::llround(by.x()))},
                           gesture_);
  }
  const Offset moved = offset_for_point(point_of(grip.offset) + by);
  editor_.move(grip.glimpse, {by.y() == 0 ? grip.offset.y : moved.y, by.x() == 0 ? grip.offset.x : moved.x},
               gesture_);
}

bool GlimpseTool::move(const QMouseEvent& event) {
  if (!editor_.active()) return false;
  // An undo in the middle of a drag can take the glimpse away.
  if (grip_ && grip_->glimpse == editor_.selected()) {
    drag(event.position());
    return true;
  }
  const std::optional<Grip> grip = grip_at(event.position());
  if (grip && grip->corner) {
    canvas_.setCursor(is_left(*grip->corner) == is_top(*grip->corner) ? Qt::SizeFDiagCursor
                                                                      : Qt::SizeBDiagCursor);
  } else {
    canvas_.setCursor(grip ? Qt::SizeAllCursor
                           : (canvas_.element_at(event.position()) ? Qt::CrossCursor : Qt::ArrowCursor));
  }
  return false;
}

bool GlimpseTool::nudge(const QKeyEvent& event, Index down, Index across) {
  const std::optional<Window> window = editor_.window(editor_.selected());
  if (!window) return false;
  if (!event.isAutoRepeat()) gesture_ = document_.new_gesture();
  const auto& [rows, columns] = *window;
  explain_middle(editor_.selected());
  const bool resizing = event.modifiers().testFlag(Qt::AltModifier);
  editor_.reshape(editor_.selected(),
                  resizing ? Window{stretched(rows, false, down), stretched(columns, false, across)}
                           : Window{{rows.start + down, rows.stop + down},
                                    {columns.start + across, columns.stop + across}},
                  gesture_);
  return true;
}

bool GlimpseTool::key(const QKeyEvent& event) {
  if (!editor_.active() || editor_.geometry().in.images == 0) return false;
  const Index selected = editor_.selected();
  const Range listed = editor_.listed();
  const int key = event.key();
  if (const auto step = arrow_step(event)) return selected >= 0 && nudge(event, step->first, step->second);
  if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Insert) {
    const ImageGeometry& in = editor_.geometry().in;
    editor_.add(editor_.image(),
                offset_for_point(QPointF(static_cast<double>(in.width), static_cast<double>(in.height)) / 2));
  } else if ((key == Qt::Key_Delete || key == Qt::Key_Backspace) && selected >= 0) {
    editor_.remove(selected);
  } else if ((key == Qt::Key_N || key == Qt::Key_P) && listed.size() > 0) {
    const Index next =
        selected < 0 ? 0 : selected - listed.start + (key == Qt::Key_N ? 1 : listed.size() - 1);
    editor_.select(listed.start + next % listed.size());
  } else if ((key == Qt::Key_PageUp || key == Qt::Key_PageDown) && editor_.geometry().in.images > 1) {
    editor_.show_image(std::clamp<Index>(editor_.image() + (key == Qt::Key_PageUp ? -1 : 1), 0,
                                         editor_.geometry().in.images - 1));
  } else if (key == Qt::Key_Escape) {
    editor_.select(-1);
  } else {
    return false;
  }
  return true;
}

}  // namespace fovea::ui
