#include "ui/views/placement/glimpse_tool.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/tools/pick_tool.h"
#include "ui/views/placement/footprint_painter.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

namespace {

constexpr std::size_t kMostNamed = 100;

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
  return editor_.active() ? image_tiles(canvas_, editor_.placing().in) : std::vector<ImageTile>();
}

Dims GlimpseTool::drawn_glimpses(const ImageTile& tile) const {
  return editor_.shown_of(tile.image, most_glimpses_drawn(canvas_));
}

void GlimpseTool::paint(QPainter& painter) {
  QFont font = painter.font();
  font.setBold(true);
  painter.setFont(font);
  for (const ImageTile& tile : tiles()) {
    clip_to_tile(painter, canvas_, tile);
    const Range all = editor_.placing().places_of(tile.image);
    std::vector<QRectF> labels;
    if (shows_path()) {
      const Index present = all.start + attention_.steps_taken() - 1;
      if (editor_.selected() >= 0 && all.contains(present) &&
          editor_.placing().image_of(present) == tile.image)
        paint_glimpse(painter, canvas_, editor_, tile, present, GlimpseDetail::outlined, labels);
      continue;
    }

    const Dims glimpses = drawn_glimpses(tile);
    const GlimpseDetail of_crowd =
        editor_.placing().handles.draw ? GlimpseDetail::thin : GlimpseDetail::marked;
    for (const Index glimpse : glimpses) {
      if (glimpse != editor_.selected())
        paint_glimpse(painter, canvas_, editor_, tile, glimpse,
                      glimpses.size() <= kMostNamed ? GlimpseDetail::named : of_crowd, labels);
    }
    if (all.contains(editor_.selected()) && editor_.placing().image_of(editor_.selected()) == tile.image)
      paint_glimpse(painter, canvas_, editor_, tile, editor_.selected(), GlimpseDetail::named, labels);
  }
}

// In a crowd the boxes lose their labels, and only their colours tell the classes apart.
Legend GlimpseTool::legend() const {
  constexpr std::size_t kMostClasses = 7;
  Legend classes;
  for (const ImageTile& tile : editor_.notes().labels.empty() ? std::vector<ImageTile>() : tiles()) {
    const Dims glimpses = drawn_glimpses(tile);
    for (const Index glimpse : glimpses.size() > kMostNamed ? glimpses : Dims()) {
      const QString label = qs(editor_.notes().labels[glimpse]);
      if (std::ranges::count(classes, label, &LegendEntry::text) == 0)
        classes.push_back({glimpse_colour(editor_.colour_of(glimpse)), label});
      // Beyond these the colours repeat.
      if (classes.size() > kMostClasses) return {};
    }
  }
  return classes;
}

QRectF GlimpseTool::reach() const {
  QRectF all;
  if (!editor_.active() || canvas_.is_sheet()) return all;
  const auto height = static_cast<double>(editor_.placing().in.height);
  for (const ImageTile& tile : tiles()) {
    for (const Index glimpse : drawn_glimpses(tile)) {
      const std::optional<Footprint> widest = editor_.footprint(glimpse, editor_.placing().levels - 1);
      if (!widest) continue;
      if (shows_path() && editor_.selected() < 0) {
        // Only the path's points are drawn.
        all |= QRectF(tile.on_plane(editor_.anchor(glimpse)), QSizeF(0, 0)) +
               QMarginsF(1, 1, 1, 1) * (height / 24);
        continue;
      }
      const auto [rows, columns] = widest->bounds();
      const auto at = [&](Index y, Index x) {
        return tile.on_plane({static_cast<double>(x), static_cast<double>(y)});
      };
      // Room for its number too.
      all |= QRectF(at(rows.start, columns.start) - QPointF(0, shows_path() ? 0 : height / 16),
                    at(rows.stop, columns.stop));
    }
  }
  return all;
}

bool GlimpseTool::takes_hold(Grip& grip, QPointF point) const {
  constexpr double kHandleReach = 7;
  const Handles handles = editor_.placing().handles;
  const QPolygonF outline = grip.tile.outline(canvas_.camera(), grip.footprint);
  const QRectF bounds = outline.boundingRect();
  const auto is_near = [&](QPointF handle) { return QLineF(point, handle).length() <= kHandleReach; };
  grip.turns = handles.rotate && grip.glimpse == editor_.selected() && is_near(turning_handle(outline));
  // The middle of a tiny footprint still moves it.
  const bool in_middle = (point - bounds.center()).manhattanLength() <
                         std::max(3.0, std::min(bounds.width(), bounds.height()) / 2);
  for (int corner = 0; handles.resize && !grip.turns && corner < 4; ++corner) {
    if (is_near(outline[corner]) && !(in_middle && grip.footprint.is_upright())) grip.corner = corner;
  }
  for (int edge = 0; handles.shear && grip.glimpse == editor_.selected() && !grip.corner && edge < 4;
       ++edge) {
    if (is_near(shearing_handle(outline, edge))) grip.edge = edge;
  }
  return grip.turns || grip.corner || grip.edge ||
         (grip.footprint.is_upright() ? bounds.adjusted(-3, -3, 3, 3).contains(point)
                                      : outline.containsPoint(point, Qt::OddEvenFill));
}

std::optional<GlimpseTool::Grip> GlimpseTool::grip_at(QPointF point) const {
  std::optional<Grip> found;
  bool on_node = false;
  for (const ImageTile& tile : tiles()) {
    for (const Index glimpse : drawn_glimpses(tile)) {
      const std::optional<Footprint> footprint = editor_.footprint(glimpse);
      if (!footprint) continue;
      Grip grip{tile, glimpse, *footprint, editor_.place(glimpse),
                tile.in_image(canvas_.camera().to_plane(point))};
      if (shows_path()) {
        const QPointF node = canvas_.camera().to_screen(tile.on_plane(editor_.anchor(glimpse)));
        if (QLineF(point, node).length() <= PathLayer::kNodeRadius &&
            (!on_node || glimpse == editor_.selected() || found->glimpse != editor_.selected())) {
          found = grip;
          on_node = true;
        }
        if (on_node || glimpse != editor_.selected() || canvas_.is_sheet()) continue;
      }
      if (!takes_hold(grip, point)) continue;
      // The topmost wins: the selected one, or else the last drawn. Where sizes differ the smallest does,
      // since it could not be reached otherwise.
      const bool differ = editor_.placing().handles.draw;
      if (glimpse == editor_.selected() && !shows_path() &&
          (!differ || grip.turns || grip.corner || grip.edge))
        return grip;
      const auto area = [](const Grip& of) { return of.footprint.width() * of.footprint.height(); };
      if (!differ || !found || area(grip) <= area(*found)) found = grip;
    }
  }
  return found;
}

bool GlimpseTool::press(const QMouseEvent& event) {
  // With Ctrl the click picks the element instead.
  if (event.modifiers().testFlag(Qt::ControlModifier)) return false;
  gesture_ = document_.new_gesture();
  const bool opens_image = canvas_.is_sheet() && event.type() == QEvent::MouseButtonDblClick;
  const bool draws = editor_.active() && editor_.placing().handles.draw;
  grip_ = opens_image || (draws && event.modifiers().testFlag(Qt::ShiftModifier)) ? std::nullopt
                                                                                  : grip_at(event.position());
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
    const Point at = tile.in_image(canvas_.camera().to_plane(event.position()));
    editor_.select(-1);
    if (draws && event.type() != QEvent::MouseButtonDblClick) {
      drawing_ = Grip{.tile = tile, .glimpse = -1, .pressed_at = at};
      return false;
    }
    // A path is most often a model's own, which a stray click must not lengthen.
    if (shows_path() && event.type() != QEvent::MouseButtonDblClick) return false;
    editor_.add(tile.image, place_anchored_at(editor_.placing(), at, canvas_.camera().scale), gesture_);
    if (const Index added = editor_.selected(); added >= 0)
      grip_ = Grip{tile, added, editor_.footprint(added).value(), editor_.place(added), at};
    return true;
  }
  if (editor_.active()) editor_.select(-1);
  return false;
}

// While a glimpse moves, its own arithmetic is what the user wants to read.
void GlimpseTool::explain_middle(Index glimpse) {
  const Signature& signature = *document_.current_signature();
  const Placing& placing = editor_.placing();
  if (!gives_patches(*signature.op) || placing.patches.image_size() == 0) return;
  const Pixel middle{glimpse * placing.levels, placing.patches.height / 2, placing.patches.width / 2};
  const Pick pick{kOutput, unflatten(signature.output.shape.dims(), placing.stacked().flat(middle))};
  if (picker_.is_hovering() || picker_.pick() != pick) picker_.pin(pick);
}

void GlimpseTool::drag(QPointF point) {
  const Grip grip = grip_.value();
  explain_middle(grip.glimpse);
  const Point at = grip.tile.in_image(canvas_.camera().to_plane(point));
  if (grip.turns) {
    const auto bearing = [centre = grip.footprint.centre()](Point of) {
      return std::atan2(of.y - centre.y, of.x - centre.x);
    };
    editor_.reshape(tr("Turn glimpse"), grip.glimpse,
                    grip.footprint.turned(bearing(at) - bearing(grip.pressed_at)), gesture_);
  } else if (grip.edge) {
    editor_.reshape(tr("Shear glimpse"), grip.glimpse,
                    grip.footprint.sheared(*grip.edge, at - grip.pressed_at), gesture_);
  } else if (grip.corner) {
    editor_.reshape(tr("Resize glimpses"), grip.glimpse,
                    grip.footprint.stretched(*grip.corner, at - grip.pressed_at), gesture_);
  } else {
    editor_.move(grip.glimpse,
                 shifted_place(editor_.placing(), grip.place, at - grip.pressed_at, canvas_.camera().scale),
                 gesture_);
  }
}

void GlimpseTool::draw(QPointF point) {
  constexpr double kLeastDrag = 5;
  const Grip start = drawing_.value();
  const Point from = start.pressed_at;
  const Point to = start.tile.in_image(canvas_.camera().to_plane(point));
  const Footprint drawn = Footprint::between({std::min(from.x, to.x), std::min(from.y, to.y)},
                                             {std::max(from.x, to.x), std::max(from.y, to.y)});
  if (start.glimpse >= 0) {
    if (start.glimpse == editor_.selected())
      editor_.reshape(tr("Place glimpse"), start.glimpse, drawn, gesture_);
  } else if (std::min(drawn.width(), drawn.height()) * canvas_.camera().scale >= kLeastDrag) {
    editor_.add(start.tile.image, editor_.placing().fitted({}, drawn).place, gesture_);
    if (drawing_) drawing_->glimpse = editor_.selected();
  }
}

Qt::CursorShape GlimpseTool::cursor_at(QPointF point) const {
  const std::optional<Grip> grip = grip_at(point);
  if (!grip) return canvas_.element_at(point) ? Qt::CrossCursor : Qt::ArrowCursor;
  if (!grip->corner) return grip->turns || grip->edge ? Qt::OpenHandCursor : Qt::SizeAllCursor;
  const Point outward = grip->footprint.corners[*grip->corner] - grip->footprint.centre();
  return outward.x * outward.y > 0 ? Qt::SizeFDiagCursor : Qt::SizeBDiagCursor;
}

bool GlimpseTool::move(const QMouseEvent& event) {
  if (!editor_.active()) return false;
  if (drawing_) {
    draw(event.position());
    return true;
  }
  // An undo in the middle of a drag can take the glimpse away.
  if (grip_ && grip_->glimpse == editor_.selected()) {
    drag(event.position());
    return true;
  }
  canvas_.setCursor(cursor_at(event.position()));
  return false;
}

bool GlimpseTool::nudge(const QKeyEvent& event, Index down, Index across) {
  const std::optional<Footprint> footprint = editor_.footprint(editor_.selected());
  if (!footprint) return false;
  if (!event.isAutoRepeat()) gesture_ = document_.new_gesture();
  explain_middle(editor_.selected());
  const Point by{static_cast<double>(across), static_cast<double>(down)};
  const bool resizes = event.modifiers().testFlag(Qt::AltModifier) && editor_.placing().handles.resize;
  editor_.reshape(resizes ? tr("Resize glimpses") : tr("Move glimpse"), editor_.selected(),
                  resizes ? footprint->stretched(2, by) : footprint->shifted(by), gesture_);
  return true;
}

bool GlimpseTool::key(const QKeyEvent& event) {
  if (!editor_.active() || editor_.placing().in.images == 0) return false;
  const Index selected = editor_.selected();
  const Range listed = editor_.listed();
  const int key = event.key();
  if (const auto step = arrow_step(event)) return selected >= 0 && nudge(event, step->first, step->second);
  if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Insert) {
    const ImageGeometry& in = editor_.placing().in;
    editor_.add(editor_.image(),
                place_anchored_at(editor_.placing(), Footprint::of({{0, in.height}, {0, in.width}}).centre(),
                                  canvas_.camera().scale));
  } else if ((key == Qt::Key_Delete || key == Qt::Key_Backspace) && selected >= 0) {
    editor_.remove(selected);
  } else if ((key == Qt::Key_N || key == Qt::Key_P) && listed.size() > 0) {
    const Dims shown = editor_.shown_of(editor_.image());
    const Index at = std::ranges::find(shown, selected) - shown.begin();
    if (!shown.empty())
      editor_.select(
          shown[selected < 0 ? 0 : (at + (key == Qt::Key_N ? 1 : std::ssize(shown) - 1)) % shown.size()]);
  } else if ((key == Qt::Key_PageUp || key == Qt::Key_PageDown) && editor_.placing().in.images > 1) {
    editor_.show_image(std::clamp<Index>(editor_.image() + (key == Qt::Key_PageUp ? -1 : 1), 0,
                                         editor_.placing().in.images - 1));
  } else if (key == Qt::Key_Escape) {
    editor_.select(-1);
  } else {
    return false;
  }
  return true;
}

}  // namespace fovea::ui
