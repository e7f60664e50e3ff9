#include "ui/views/placement/fill_layer.h"

#include <QPainter>

#include "core/tensor/layout.h"
#include "ui/canvas/drawing.h"
#include "ui/imaging/qt_images.h"

namespace fovea::ui {

namespace {

// Zero fill would otherwise pass for more of a dark image.
void mark_edge(QPainter& painter, const QRectF& image, const QRectF& patch) {
  painter.setClipRect(patch);
  painter.setPen(QColor(255, 255, 255, 150));
  painter.drawRect(image.adjusted(-0.5, -0.5, 0.5, 0.5));
}

}  // namespace

FillLayer::FillLayer(Canvas& canvas, Session& session) : canvas_(canvas), session_(session) {
  // The editor follows the document and the results, so its signal stands for theirs too.
  connect(&session.glimpses, &GlimpseEditor::changed, this, &FillLayer::refresh);
  connect(&session.attention, &Attention::changed, this, &FillLayer::refresh);
  connect(&canvas, &Canvas::view_changed, this, &FillLayer::refresh);
}

std::optional<FillLayer::Patch> FillLayer::patch_of(const StepResult& result, const Placing& placing,
                                                    const ImageTile& tile, Index glimpse, Index level) const {
  const Footprint footprint =
      placing.footprint(place_at(result.call.inputs[places_input(*result.call.op)], placing, glimpse), level);
  // The patch is laid down as square cells.
  const double cell = footprint.width() / static_cast<double>(placing.patches.width);
  if (result.call.is_blank(glimpse) || !footprint.is_finite() || !footprint.is_upright() || cell == 0 ||
      cell != footprint.height() / static_cast<double>(placing.patches.height))
    return std::nullopt;
  const Window window = footprint.bounds();
  const Camera& camera = canvas_.camera();
  const CellBlock cells = tile.place(window);
  const QRectF shown = camera.rect_of(cells).toRect() & canvas_.rect();
  if (window.is_inside(placing.in) || shown.isEmpty()) return std::nullopt;

  const ImageGeometry& shape = placing.patches;
  const Dims dims = image_spec({}, Shape(Dims()), shape).shape.dims();
  const int channel_axis = shape.channels_first ? 0 : 2;
  Arrangement arrangement{{AxisRole::rows, AxisRole::columns}, Dims(3, 0)};
  arrangement.roles.insert(arrangement.roles.begin() + channel_axis,
                           canvas_.plane().channels() > 1 ? AxisRole::channels : AxisRole::slider);
  arrangement.position[channel_axis] = tile.channel;
  const Tensor values = result.output.view(dims, (glimpse * placing.levels + level) * shape.image_size());
  const Camera patch_camera{camera.scale * cell, camera.to_screen(tile.on_plane(footprint.corners[0]))};
  return Patch{
      {.tensor = values, .plane = Plane(dims, arrangement), .colouring = canvas_.picture().colouring},
      patch_camera,
      patch_camera.viewport(shown, canvas_.devicePixelRatioF()),
      {camera.to_plane(shown.topLeft()), camera.to_plane(shown.bottomRight())}};
}

std::vector<FillLayer::Patch> FillLayer::patches_in_view() const {
  constexpr Index kMostPatches = 200;
  const StepResult* result = session_.results.current();
  std::vector<Patch> patches;
  if (result && !session_.results.looks_stale() && result->call.op->offer<Placement>() &&
      result->call.op->forward.empty() && !canvas_.is_sheet() && !canvas_.plane().has_several_tiles()) {
    const Placing placing = placing_of(result->call);
    // A patch that is resampled has no cells of the image's own to lay down.
    if (placing.handles.draw) return patches;
    for (const ImageTile& tile : image_tiles(canvas_, placing.in)) {
      Range glimpses = placing.places_of(tile.image);
      // A path shows the present window alone.
      const Index present = session_.glimpses.selected();
      if (session_.attention.input_mode() == InputMode::path)
        glimpses = glimpses.contains(present) ? Range{present, present + 1} : Range{};
      for (Index level = placing.levels - 1; level >= 0; --level) {
        for (Index i = 0; i < std::min(glimpses.size(), kMostPatches) && std::ssize(patches) < kMostPatches;
             ++i) {
          if (auto patch = patch_of(*result, placing, tile, glimpses.start + i, level))
            patches.push_back(*patch);
        }
      }
    }
  }
  return patches;
}

void FillLayer::refresh() {
  const std::vector<Patch> patches = patches_in_view();
  const auto show = [this](const std::vector<Patch>& rendered) {
    patches_ = rendered;
    canvas_.update();
  };
  if (patches.empty()) {
    job_.cancel();
    return patches_.empty() ? void() : show({});
  }
  job_.start(
      [patches](const Context& context) {
        std::vector<Patch> rendered = patches;
        for (Patch& patch : rendered)
          patch.image = render_image(patch.picture, patch.viewport, Sampling::nearest, context);
        return rendered;
      },
      show);
}

void FillLayer::paint_figure(QPainter& painter) const {
  const Camera& camera = canvas_.camera();
  const QRectF all = canvas_.rect();
  const QRectF image = camera.rect_of(canvas_.plane().all());
  const std::array<QRectF, 4> around = {{{all.topLeft(), QPointF(all.right(), image.top())},
                                         {QPointF(all.left(), image.bottom()), all.bottomRight()},
                                         {QPointF(all.left(), image.top()), image.bottomLeft()},
                                         {image.topRight(), QPointF(all.right(), image.bottom())}}};
  for (const Patch& patch : patches_in_view()) {
    for (const QRectF& side : around) {
      if (side.isEmpty() || !side.intersects(patch.camera.rect_of(patch.picture.plane.all()))) continue;
      painter.setClipRect(side);
      draw_cells(painter, patch.picture, patch.camera);
    }
    mark_edge(painter, image, patch.camera.rect_of(patch.picture.plane.all()));
  }
}

void FillLayer::paint(QPainter& painter) {
  if (canvas_.is_drawing_figure()) return paint_figure(painter);
  if (patches_.empty() || !session_.glimpses.active()) return;
  const Camera& camera = canvas_.camera();
  QRegion outside(canvas_.rect());
  for (const ImageTile& tile : image_tiles(canvas_, session_.glimpses.placing().in))
    outside -= camera.rect_of(tile.cells).toRect();
  painter.setClipRegion(outside);
  for (const Patch& patch : patches_) {
    const QRectF target(camera.to_screen(patch.cells.topLeft()), camera.to_screen(patch.cells.bottomRight()));
    if (target.width() < 30000) painter.drawImage(target, patch.image);
  }
  for (const Patch& patch : patches_)
    mark_edge(painter, camera.rect_of(canvas_.plane().all()),
              {camera.to_screen(patch.cells.topLeft()), camera.to_screen(patch.cells.bottomRight())});
}

}  // namespace fovea::ui
