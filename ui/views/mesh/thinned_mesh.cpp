#include "ui/views/mesh/thinned_mesh.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace fovea::ui {
namespace {

// With both ends, and between them the multiples of the stride, so that panning moves no line.
Dims strided_positions(Range range, Index stride) {
  Dims positions = {range.start};
  for (Index i = (range.start / stride + 1) * stride; i < range.stop - 1 - stride / 2; i += stride)
    positions.push_back(i);
  if (range.size() > 1) positions.push_back(range.stop - 1);
  return positions;
}

ThinnedMesh sampled_mesh(const Mesh& mesh, const Window& part, std::array<Index, 2> strides) {
  ThinnedMesh thinned{strided_positions(part.rows, strides[0]), strided_positions(part.columns, strides[1])};
  for (const Index row : thinned.rows) {
    for (const Index column : thinned.columns) thinned.points.push_back(mesh.at(row, column));
  }
  return thinned;
}

// The rows and columns around the cells of a coarse sampling that reach into the view.
Window part_in_view(const Mesh& mesh, const Window& part, const QRectF& view) {
  constexpr Index kCoarse = 16;
  const ThinnedMesh coarse =
      sampled_mesh(mesh, part, {ceil_div(part.rows.size(), kCoarse), ceil_div(part.columns.size(), kCoarse)});
  const Index width = std::ssize(coarse.columns);
  Window found{{kMaxIndex, 0}, {kMaxIndex, 0}};
  for (Index i = 0; i < std::ssize(coarse.points); ++i) {
    const std::array rows = {i / width, std::min(i / width + 1, std::ssize(coarse.rows) - 1)};
    const std::array columns = {i % width, std::min(i % width + 1, width - 1)};
    QPolygonF cell;
    for (int corner = 0; corner < 4; ++corner) {
      const Point at = coarse.points[rows[corner / 2] * width + columns[corner % 2]];
      cell << QPointF(at.x, at.y);
    }
    const QRectF bounds = cell.boundingRect();
    const double slack = std::max(bounds.width(), bounds.height()) / 2 + 0.5;
    if (!bounds.adjusted(-slack, -slack, slack, slack).intersects(view)) continue;
    found = {{std::min(found.rows.start, coarse.rows[rows[0]]),
              std::max(found.rows.stop, coarse.rows[rows[1]] + 1)},
             {std::min(found.columns.start, coarse.columns[columns[0]]),
              std::max(found.columns.stop, coarse.columns[columns[1]] + 1)}};
  }
  return found;
}

// The usual distance between neighbours one way.
double usual_spacing(const Mesh& mesh, const Window& part, bool goes_down) {
  constexpr Index kTried = 9;
  if ((goes_down ? mesh.rows : mesh.columns) < 2) return 0;
  std::array<double, kTried> distances{};
  for (Index i = 0; i < kTried; ++i) {
    const Index row =
        std::min(part.rows.start + part.rows.size() * (i / 3 + 1) / 4, mesh.rows - (goes_down ? 2 : 1));
    const Index column = std::min(part.columns.start + part.columns.size() * (i % 3 + 1) / 4,
                                  mesh.columns - (goes_down ? 1 : 2));
    const Point step =
        mesh.at(row + (goes_down ? 1 : 0), column + (goes_down ? 0 : 1)) - mesh.at(row, column);
    distances[i] = std::isfinite(step.x + step.y) ? std::hypot(step.x, step.y) : 0;
  }
  std::ranges::sort(distances);
  return distances[kTried / 2];
}

}  // namespace

ThinnedMesh thin_mesh(const Mesh& mesh, const QRectF& view, double least_spacing) {
  constexpr Index kMostPoints = 6000;
  Window part{{0, mesh.rows}, {0, mesh.columns}};
  if (mesh.rows == 0 || mesh.columns == 0) return {};
  const std::array spacings = {usual_spacing(mesh, part, true), usual_spacing(mesh, part, false)};
  const Point first = mesh.at(0, 0);
  const Point span = mesh.at(mesh.rows - 1, mesh.columns - 1) - first;
  const bool is_smooth = spacings[0] * static_cast<double>(mesh.rows - 1) +
                             spacings[1] * static_cast<double>(mesh.columns - 1) <=
                         8 * std::hypot(span.x, span.y);
  for (int round = 0; is_smooth && round < 3; ++round) {
    part = part_in_view(mesh, part, view);
    if (part.rows.size() == 0) return {};
  }
  std::array<Index, 2> strides = {1, 1};
  for (std::size_t i = 0; is_smooth && i < 2; ++i) {
    if (spacings[i] > 0)
      strides[i] = static_cast<Index>(std::bit_ceil(
          static_cast<std::uint64_t>(std::min(std::ceil(least_spacing / spacings[i]), 0x1p40))));
  }
  const auto counts = [&] {
    return std::array{static_cast<double>(ceil_div(part.rows.size(), strides[0])),
                      static_cast<double>(ceil_div(part.columns.size(), strides[1]))};
  };
  while (counts()[0] * counts()[1] > kMostPoints) strides[counts()[0] > counts()[1] ? 0 : 1] *= 2;
  ThinnedMesh thinned = sampled_mesh(mesh, part, strides);
  thinned.is_whole = strides[0] == 1 && strides[1] == 1;
  thinned.is_smooth = is_smooth;
  return thinned;
}

}  // namespace fovea::ui
