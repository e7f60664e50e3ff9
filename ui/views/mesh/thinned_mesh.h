#pragma once

#include <QPolygonF>

#include "core/placement/mesh.h"

namespace fovea::ui {

/// The samples of a mesh that are worth drawing: those in view, and so few that they lie apart.
struct ThinnedMesh {
  Dims rows;
  Dims columns;
  std::vector<Point> points;  ///< Row by row, in the image.
  bool is_whole = false;      ///< Whether none between them is left out.
  bool is_smooth =
      false;  ///< Whether neighbours in the mesh are neighbours on the image, unlike scattered points.
};

/// `view` and `least_spacing` are in the image's pixels.
ThinnedMesh thin_mesh(const Mesh& mesh, const QRectF& view, double least_spacing);

}  // namespace fovea::ui
