#include "ui/views/mesh/mesh_layer.h"

#include <QPainter>

#include <cmath>
#include "ui/views/mesh/thinned_mesh.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

constexpr QRgb kPaddingColour = 0xff4d6d;

// Two tones, so that they show on any picture.
void draw_two_tone_lines(QPainter& painter, const QList<QLineF>& lines, const QColor& colour) {
  painter.setPen(QPen(QColor(0, 0, 0, 110), 1));
  painter.translate(0.7, 0.7);
  painter.drawLines(lines);
  painter.translate(-0.7, -0.7);
  painter.setPen(QPen(colour, 1));
  painter.drawLines(lines);
}

void add_arrow(QList<QLineF>& lines, QPointF from, QPointF way) {
  const double length = std::hypot(way.x(), way.y());
  if (!(length >= 1)) return;
  const QPointF back = way * (-std::min(5.0, length / 2) / length);
  const QPointF aside(-back.y() / 2, back.x() / 2);
  lines << QLineF(from, from + way) << QLineF(from + way, from + way + back + aside)
        << QLineF(from + way, from + way + back - aside);
}

}  // namespace

void MeshLayer::show(const Call& call, Arrows arrows, bool arrows_are_to_scale) {
  if (call.op || call_.op) canvas_.update();
  call_ = call;
  arrows_ = std::move(arrows);
  arrows_are_to_scale_ = arrows_are_to_scale;
}

Dims MeshLayer::drawn_patches(const MeshOffer::Layout& layout, const ImageTile& tile) const {
  constexpr std::size_t kMostDrawn = 8;
  const GlimpseEditor& editor = session_.glimpses;
  const Index selected = editor.selected();
  const bool is_placed = editor.active() && editor.placing().count() == layout.patches.images;
  Dims patches;
  for (Index i = 0; i < layout.patches.images && patches.size() <= kMostDrawn; ++i) {
    if (layout.image_of(i) == tile.image && (!is_placed || editor.is_shown(i))) patches.push_back(i);
  }
  if (!is_placed) return patches.size() > 1 ? Dims{patches[0]} : patches;
  if (patches.size() <= kMostDrawn && selected < 0 && session_.attention.input_mode() == InputMode::windows)
    return patches;
  return selected >= 0 && layout.image_of(selected) == tile.image ? Dims{selected} : Dims();
}

QRectF MeshLayer::view_of(const ImageTile& tile) const {
  return QRectF(canvas_.camera().to_plane({}), QSizeF(canvas_.size()) / canvas_.camera().scale)
      .translated(-tile.corner());
}

QPointF MeshLayer::on_screen(const ImageTile& tile, Point point) const {
  const QPointF at = canvas_.camera().to_screen(tile.on_plane(point));
  return {std::clamp(at.x(), -14000.0, 14000.0), std::clamp(at.y(), -14000.0, 14000.0)};
}

void MeshLayer::paint_bins(QPainter& painter, const ImageTile& tile, const Footprint& binned,
                           const ImageGeometry& patches) const {
  constexpr double kLeastBin = 10;
  const Point step{binned.across().x / static_cast<double>(patches.width),
                   binned.down().y / static_cast<double>(patches.height)};
  if (std::min(std::abs(step.x), std::abs(step.y)) * canvas_.camera().scale < kLeastBin ||
      patches.height + patches.width > kMostGlimpsesDrawn)
    return;
  QList<QLineF> lines;
  const auto add = [&](Point from, Point way) {
    lines << QLineF(on_screen(tile, from), on_screen(tile, from + way));
  };
  for (Index i = 0; i <= patches.height; ++i)
    add(binned.corners[0] + Point{0, step.y} * static_cast<double>(i), binned.across());
  for (Index i = 0; i <= patches.width; ++i)
    add(binned.corners[0] + Point{step.x, 0} * static_cast<double>(i), binned.down());
  draw_two_tone_lines(painter, lines, QColor(255, 255, 255, 170));
}

void MeshLayer::paint_samples(QPainter& painter, const ImageTile& tile, const Mesh& mesh) const {
  const bool has_outline = call_.op->offer<Placement>() != nullptr;
  const ThinnedMesh thinned = thin_mesh(mesh, view_of(tile), (has_outline ? 9 : 14) / canvas_.camera().scale);
  const Index width = std::ssize(thinned.columns);
  QList<QLineF> lines;
  QList<QLineF> crosses;
  QList<QPointF> dots;
  for (Index i = 0; i < std::ssize(thinned.points); ++i) {
    const QPointF at = on_screen(tile, thinned.points[i]);
    if (std::isnan(at.x() + at.y())) continue;
    for (const Index before : {i % width > 0 ? i - 1 : -1, i - width}) {
      if (before >= 0 && thinned.is_smooth && !has_outline)
        lines << QLineF(on_screen(tile, thinned.points[before]), at);
    }
    if (mesh.is_padding(thinned.points[i])) {
      crosses << QLineF(at - QPointF(2.5, 2.5), at + QPointF(2.5, 2.5))
              << QLineF(at - QPointF(2.5, -2.5), at + QPointF(2.5, -2.5));
    } else if (thinned.is_whole || !thinned.is_smooth) {
      dots << at;
    }
  }
  draw_two_tone_lines(painter, lines, QColor(255, 255, 255, arrows_ ? 70 : 190));
  draw_two_tone_lines(painter, crosses, QColor(kPaddingColour));
  for (const QPointF at : dots) {
    painter.fillRect(QRectF(at - QPointF(2.5, 2.5), QSizeF(5, 5)), QColor(0, 0, 0, 150));
    painter.fillRect(QRectF(at - QPointF(1.5, 1.5), QSizeF(3, 3)), Qt::white);
  }
}

void MeshLayer::paint_arrows(QPainter& painter, const ImageTile& tile, const Dims& patches) const {
  constexpr double kSpacing = 26;
  const double scale = canvas_.camera().scale;
  std::vector<std::pair<QPointF, QPointF>> arrows;
  double longest = 0;
  for (const Index patch : patches) {
    const ThinnedMesh thinned =
        thin_mesh(call_.op->offer<MeshOffer>()->mesh(call_, patch), view_of(tile), kSpacing / scale);
    for (std::size_t i = 0; i < thinned.points.size(); ++i) {
      const Point way = arrows_(patch, thinned.rows[i / thinned.columns.size()],
                                thinned.columns[i % thinned.columns.size()]) *
                        scale;
      if (!std::isfinite(way.x + way.y)) continue;
      arrows.emplace_back(on_screen(tile, thinned.points[i]), QPointF(way.x, way.y));
      longest = std::max(longest, std::hypot(way.x, way.y));
    }
  }
  // A move that shows at its own size ends at its sample.
  const bool is_true = arrows_are_to_scale_ && longest >= 8;
  const double factor = is_true || longest == 0 ? 1 : 0.9 * kSpacing / longest;
  QList<QLineF> lines;
  for (const auto& [at, way] : arrows)
    add_arrow(lines, arrows_are_to_scale_ ? at - way * factor : at, way * factor);
  draw_two_tone_lines(painter, lines, QColor(0xffe45c));
}

void MeshLayer::paint(QPainter& painter) {
  if (!call_.op || canvas_.is_sheet()) return;
  const MeshOffer& offer = *call_.op->offer<MeshOffer>();
  const MeshOffer::Layout layout = offer.layout(call_);
  const std::vector<ImageTile> tiles = image_tiles(canvas_, offer.images(call_));
  if (tiles.size() > 4) return;
  painter.setRenderHint(QPainter::Antialiasing);
  for (const ImageTile& tile : tiles) {
    clip_to_tile(painter, canvas_, tile);
    const Dims patches = drawn_patches(layout, tile);
    for (const Index patch : patches) {
      const Mesh mesh = offer.mesh(call_, patch);
      if (mesh.binned && mesh.binned->is_finite()) paint_bins(painter, tile, *mesh.binned, layout.patches);
      paint_samples(painter, tile, mesh);
    }
    if (arrows_) paint_arrows(painter, tile, patches);
  }
}

QRectF MeshLayer::reach() const {
  if (!call_.op || call_.op->offer<Placement>() || canvas_.plane().has_several_tiles()) return {};
  const QRectF image(0, 0, static_cast<double>(canvas_.plane().across().extent),
                     static_cast<double>(canvas_.plane().down().extent));
  return image + QMarginsF(image.width(), image.height(), image.width(), image.height()) * kGridOverhang;
}

}  // namespace fovea::ui
