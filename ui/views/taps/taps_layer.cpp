#include "ui/views/taps/taps_layer.h"

#include <QPainter>

#include <cmath>
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

double heaviest_of(const AxisSample& axis) {
  return std::abs(std::ranges::max(axis.weights, {}, [](double weight) { return std::abs(weight); }));
}

// Calls `shade(pixel, share)` for each line of the screen that shows positions which are not read.
void for_unread_lines(const std::vector<bool>& read, double edge, double scale, int lines,
                      const std::function<void(int, double)>& shade) {
  const auto position_at = [&](double line) {
    return static_cast<Index>(std::floor(std::clamp((line - edge) / scale, -1.0, 0x1p40)));
  };
  for (int line = 0; line < lines; ++line) {
    const Index first = position_at(line + (scale >= 1 ? 0.5 : 0));
    const Range shown = Range{first, std::max(first + 1, position_at(line + (scale >= 1 ? 0.5 : 1)))}.cut_to(
        std::ssize(read));
    const auto unread = std::count(read.begin() + shown.start, read.begin() + shown.stop, false);
    if (unread > 0) shade(line, static_cast<double>(unread) / static_cast<double>(shown.size()));
  }
}

}  // namespace

void TapsLayer::show(Content content) {
  content_ = std::move(content);
  canvas_.update();
}

void TapsLayer::bring_sample_into_view() {
  if (!content_.images || !content_.sample || canvas_.is_fitted() || canvas_.plane().has_several_tiles())
    return;
  const Camera camera = canvas_.camera();
  const QPointF at =
      camera.to_screen({content_.sample->across.position + 0.5, content_.sample->down.position + 0.5});
  const QRectF view = canvas_.rect();
  if (!view.contains(at)) canvas_.set_camera(Camera{camera.scale, camera.origin + view.center() - at});
}

void TapsLayer::paint_unread(QPainter& painter, const ImageTile& tile) const {
  const QRectF image = canvas_.camera().rect_of(tile.cells);
  const QPointF edge = canvas_.camera().to_screen(tile.corner());
  const auto veil = [&](const QRectF& line, double share) {
    painter.fillRect(line & image, QColor(70, 0, 90, qRound(215 * share)));
  };
  for_unread_lines(content_.read[0], edge.y(), canvas_.camera().scale, canvas_.height(),
                   [&](int y, double share) { veil(QRectF(0, y, canvas_.width(), 1), share); });
  for_unread_lines(content_.read[1], edge.x(), canvas_.camera().scale, canvas_.width(),
                   [&](int x, double share) { veil(QRectF(x, 0, 1, canvas_.height()), share); });
}

void TapsLayer::paint_sample(QPainter& painter, const ImageTile& tile, const Sample& sample) const {
  constexpr std::size_t kMostShaded = 4096;
  const Camera& camera = canvas_.camera();
  const double heaviest = heaviest_of(sample.down) * heaviest_of(sample.across);
  const bool can_shade =
      camera.scale >= 2 && sample.down.weights.size() * sample.across.weights.size() <= kMostShaded;
  for (Index row = 0; can_shade && row < std::ssize(sample.down.weights); ++row) {
    for (Index column = 0; column < std::ssize(sample.across.weights); ++column) {
      const double weight = sample.down.weights[row] * sample.across.weights[column];
      const Index y = sample.down.first + row;
      const Index x = sample.across.first + column;
      const QRectF cell = camera.rect_of(tile.place({{y, y + 1}, {x, x + 1}}));
      // The root keeps small weights in sight, and a frame leaves a large cell's number readable.
      const QColor colour =
          with_alpha(QColor(weight > 0 ? 0xff9f1c : 0x2fa8ff),
                     weight == 0 ? 0 : qRound(50 + 185 * std::sqrt(std::abs(weight) / heaviest)));
      const double rim = camera.scale / 7;
      camera.scale < 28 ? painter.fillRect(cell, colour)
                        : draw_frame(painter, cell - QMarginsF(rim, rim, rim, rim), colour, rim);
    }
  }
  const QPointF centre =
      camera.to_screen(tile.on_plane({sample.across.position + 0.5, sample.down.position + 0.5}));
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(Qt::black, 1.2));
  painter.setBrush(Qt::white);
  const double radius = std::clamp(camera.scale / 4, 2.0, 4.0);
  if (QRectF(canvas_.rect()).contains(centre)) painter.drawEllipse(centre, radius, radius);
}

void TapsLayer::paint(QPainter& painter) {
  if (!content_.images) return;
  for (const ImageTile& tile : image_tiles(canvas_, *content_.images)) {
    if (!content_.read[0].empty()) paint_unread(painter, tile);
    const std::optional<Sample>& sample = content_.sample;
    if (sample && tile.image == sample->pixel.image &&
        (canvas_.plane().channels() > 1 || tile.channel == sample->pixel.channel))
      paint_sample(painter, tile, *sample);
  }
}

}  // namespace fovea::ui
