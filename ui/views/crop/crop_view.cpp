#include "ui/views/crop/crop_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "core/base/update.h"
#include "core/offers/crop.h"
#include "ui/tools/image_tiles.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

/// Which ends of a range follow the mouse.
struct Ends {
  bool start = false;
  bool stop = false;

  Range moved(Range range, Index by, Index extent) const {
    if (start && stop) by = std::clamp(by, -range.start, extent - range.stop);
    if (start != stop)
      by = start ? std::clamp(by, -range.start, range.size() - 1)
                 : std::clamp(by, 1 - range.size(), extent - range.stop);
    return {range.start + (start ? by : 0), range.stop + (stop ? by : 0)};
  }
};

class CropTool final : public Layer {
 public:
  CropTool(Canvas& canvas, Document& document) : canvas_(canvas), document_(document) {}

  void paint(QPainter& painter) override {
    for (const QRectF& rect : outlines()) {
      if (!canvas_.plane().has_several_tiles()) veil_around(painter, rect);
      draw_frame(painter, rect, QColor(0, 0, 0, 120), 3);
      draw_frame(painter, rect, theme().accent, 2);
      for (const QPointF corner : {rect.topLeft(), rect.topRight(), rect.bottomLeft(), rect.bottomRight()}) {
        if (!canvas_.is_drawing_figure() && rect.width() > 30)
          painter.fillRect(QRectF(corner - QPointF(3.5, 3.5), QSizeF(7, 7)), theme().accent);
      }
    }
  }

  // With Ctrl the click picks the element instead.
  bool press(const QMouseEvent& event) override {
    grip_ = event.modifiers().testFlag(Qt::ControlModifier) ? std::nullopt : grip_at(event.position());
    gesture_ = document_.new_gesture();
    return grip_.has_value();
  }

  bool move(const QMouseEvent& event) override {
    if (grip_ && kept() && grip_->step == document_.current()) {
      drag(*grip_, event.position());
      return true;
    }
    const std::optional<Grip> grip = grip_at(event.position());
    if (grip) canvas_.setCursor(grip->cursor());
    if (update_changes(has_cursor_, grip.has_value()) && !grip) canvas_.unsetCursor();
    return false;
  }

  void release() override { grip_.reset(); }

 private:
  struct Grip {
    NodeId step;
    Box box;
    QPointF pressed_at;  ///< On the plane.
    Ends rows;
    Ends columns;

    Qt::CursorShape cursor() const {
      if (rows.start && rows.stop) return Qt::SizeAllCursor;
      if (rows.start == rows.stop) return Qt::SizeHorCursor;
      if (columns.start == columns.stop) return Qt::SizeVerCursor;
      return rows.start == columns.start ? Qt::SizeFDiagCursor : Qt::SizeBDiagCursor;
    }
  };

  std::optional<Box> kept() const {
    const Signature* signature = document_.current_signature();
    const auto* offer = signature ? signature->op->offer<CropOffer>() : nullptr;
    if (!offer || !canvas_.picture().tensor ||
        canvas_.plane().dims() != signature->spec(signature->op->main_input()).shape.dims())
      return std::nullopt;
    return offer->kept(*signature);
  }

  std::vector<QRectF> outlines() const {
    std::vector<QRectF> rects;
    if (const std::optional<Box> box = kept()) {
      for (const CellBlock& block : canvas_.plane().blocks_of(*box, canvas_.visible_cells()))
        rects.push_back(canvas_.camera().rect_of(block));
    }
    return rects;
  }

  void veil_around(QPainter& painter, const QRectF& kept) const {
    const QRectF all = canvas_.camera().rect_of(canvas_.plane().all());
    for (const QRectF& side : {QRectF(all.topLeft(), QPointF(all.right(), kept.top())),
                               QRectF(QPointF(all.left(), kept.bottom()), all.bottomRight()),
                               QRectF(QPointF(all.left(), kept.top()), kept.bottomLeft()),
                               QRectF(kept.topRight(), QPointF(all.right(), kept.bottom()))})
      painter.fillRect(side, QColor(0, 0, 0, 130));
  }

  std::optional<Grip> grip_at(QPointF point) const {
    constexpr double kReach = 6;
    const auto ends_near = [](double at, double start, double stop) {
      const bool is_start_nearer = std::abs(at - start) <= std::abs(at - stop);
      return Ends{is_start_nearer && std::abs(at - start) <= kReach,
                  !is_start_nearer && std::abs(at - stop) <= kReach};
    };
    for (const QRectF& rect : outlines()) {
      if (!rect.adjusted(-kReach, -kReach, kReach, kReach).contains(point)) continue;
      Grip grip{document_.current(), kept().value(), canvas_.camera().to_plane(point),
                ends_near(point.y(), rect.top(), rect.bottom()),
                ends_near(point.x(), rect.left(), rect.right())};
      if (!grip.rows.start && !grip.rows.stop && !grip.columns.start && !grip.columns.stop)
        grip.rows = grip.columns = {true, true};
      return grip;
    }
    return std::nullopt;
  }

  void drag(const Grip& grip, QPointF point) {
    const QPointF by = canvas_.camera().to_plane(point) - grip.pressed_at;
    const Plane& plane = canvas_.plane();
    Box box = grip.box;
    for (const auto& [role, ends, way] : {std::tuple(AxisRole::rows, grip.rows, by.y()),
                                          std::tuple(AxisRole::columns, grip.columns, by.x())}) {
      const int axis = plane.arrangement().axis_with(role);
      if (axis < 0) continue;
      const Range range = ends.moved({box.start[axis], box.stop[axis]}, qRound64(way), plane.dims()[axis]);
      box.start[axis] = range.start;
      box.stop[axis] = range.stop;
    }
    if (box == kept()) return;
    Step step = *document_.current_step();
    for (const auto& [name, text] : step.op->offer<CropOffer>()->keeping(*document_.current_signature(), box))
      step.arguments[name] = text;
    document_.replace_step(tr("Crop"), step, gesture_);
  }

  Canvas& canvas_;
  Document& document_;
  std::optional<Grip> grip_;
  bool has_cursor_ = false;
  int gesture_ = -1;
};

class CropView final : public OfferView {
 public:
  CropView(Session& session, const StageParts& stage) : input_(stage.inputs[0]->canvas()) {
    input_.add_layer(new CropTool(input_, session.document));
  }

  // What is kept keeps its colours, so that input and output can be compared by eye.
  void change_output(const StepResult& result, PaneContent& content) override {
    if (!result.call.op->offer<CropOffer>() || !input_.picture().tensor) return;
    const auto has_colours = [](const Arrangement& arrangement) {
      return arrangement.axis_with(AxisRole::channels) >= 0;
    };
    if (has_colours(guess_arrangement(result.output.spec())) == has_colours(input_.plane().arrangement()))
      content.subject.colouring = input_.picture().colouring;
  }

  void begin(const Step* step) override {
    if (step && step->op->offer<CropOffer>()) input_.update();
  }

 private:
  Canvas& input_;
};

}  // namespace

OfferView* make_crop_view(Session& session, const StageParts& stage) { return new CropView(session, stage); }

}  // namespace fovea::ui
