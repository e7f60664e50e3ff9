#include "ui/views/attention/query_tool.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/tools/image_tiles.h"
#include "ui/tools/pick_tool.h"

namespace fovea::ui {

void QueryTool::show(const Patches& patches) {
  if (patches.rows > 0 || patches_.rows > 0) canvas_.update();
  patches_ = patches;
}

void QueryTool::paint(QPainter& painter) {
  if (patches_.rows == 0 || !Range{0, patches_.rows * patches_.columns}.contains(patches_.marked)) return;
  const auto corner = [this](Index further) {
    const Index row = patches_.marked / patches_.columns + further;
    const Index column = patches_.marked % patches_.columns + further;
    return Point{static_cast<double>(column * patches_.images.width) / static_cast<double>(patches_.columns),
                 static_cast<double>(row * patches_.images.height) / static_cast<double>(patches_.rows)};
  };
  for (const ImageTile& tile : image_tiles(canvas_, patches_.images)) {
    const QRectF patch =
        tile.outline(canvas_.camera(), Footprint::between(corner(0), corner(1))).boundingRect();
    draw_frame(painter, patch, QColor(0, 0, 0, 170), 3.5);
    draw_frame(painter, patch, QColor(0xff4d6d), 2);
  }
}

Index QueryTool::patch_at(QPointF point) const {
  for (const ImageTile& tile :
       patches_.rows == 0 ? std::vector<ImageTile>() : image_tiles(canvas_, patches_.images)) {
    const Point at = tile.in_image(canvas_.camera().to_plane(point));
    const double down = at.y / static_cast<double>(patches_.images.height);
    const double across = at.x / static_cast<double>(patches_.images.width);
    if (std::min(down, across) >= 0 && std::max(down, across) < 1)
      return static_cast<Index>(down * static_cast<double>(patches_.rows)) * patches_.columns +
             static_cast<Index>(across * static_cast<double>(patches_.columns));
  }
  return -1;
}

bool QueryTool::press(const QMouseEvent& event) {
  const Index patch = patch_at(event.position());
  if (patch >= 0) clicked_(patch);
  return patch >= 0;
}

bool QueryTool::move(const QMouseEvent& event) {
  if (patches_.rows > 0) pointed_(patch_at(event.position()));
  return false;
}

bool QueryTool::key(const QKeyEvent& event) {
  const auto step = patches_.rows > 0 ? arrow_step(event) : std::nullopt;
  if (!step) return false;
  const Index from = std::max<Index>(0, patches_.marked);
  pointed_(-1);
  clicked_(std::clamp<Index>(from / patches_.columns + step->first, 0, patches_.rows - 1) * patches_.columns +
           std::clamp<Index>(from % patches_.columns + step->second, 0, patches_.columns - 1));
  return true;
}

}  // namespace fovea::ui
