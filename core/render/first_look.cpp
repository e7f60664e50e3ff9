#include "core/render/first_look.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kLeastToJudge = 2048;
constexpr double kSmooth = 0.7;

// How far values this many places apart differ, as a share of how far any two do: about 1 between channels,
// and much less along an image. It keeps to the start, so that little of a mapped file is read.
double roughness(const Tensor& tensor, Index apart) {
  constexpr Index kPairs = 2000;
  const Index span = std::min(tensor.size() - apart, std::max<Index>(1 << 20, 4 * apart));
  double near = 0;
  double far = 0;
  for (Index i = 0; i < kPairs && span > 0; ++i) {
    const Index at = i * 1000003 % span;
    const double value = operand(tensor, at);
    const double to_neighbour = std::abs(value - operand(tensor, at + apart));
    const double to_any = std::abs(value - operand(tensor, (i * i * 7919 + 104729) % span));
    if (!std::isfinite(to_neighbour + to_any)) continue;
    // Roots, so that a few outliers do not decide.
    near += std::sqrt(to_neighbour);
    far += std::sqrt(to_any);
  }
  return far > 0 ? std::pow(near / far, 2) : 1;
}

bool rows_sum_to_one(const Tensor& tensor) {
  constexpr Index kRows = 6;
  const Index length = tensor.dims().back();
  for (Index i = 0; i < kRows; ++i) {
    const Index row = std::min<Index>(tensor.size() / length - 1, 1000) * i / (kRows - 1);
    const std::vector<double> values = read_operands(tensor, {row * length, length});
    if (!(std::ranges::min(values) >= 0 && std::abs(std::reduce(values.begin(), values.end()) - 1) < 0.02))
      return false;
  }
  return true;
}

Arrangement with_roles(int rank, const std::vector<AxisRole>& last) {
  Arrangement arrangement{std::vector(rank, AxisRole::slider), Dims(rank)};
  std::ranges::copy(last, arrangement.roles.end() - std::ssize(last));
  return arrangement;
}

// Also a convolution of 1×1, and the tokens of one sequence.
std::optional<Arrangement> as_matrix(const Dims& dims) {
  const Dims sides = without_unit_axes(dims);
  if (dims.size() < 3 || sides.size() != 2 || std::ranges::min(sides) <= 4) return std::nullopt;
  Arrangement arrangement = with_roles(static_cast<int>(dims.size()), {});
  for (std::size_t axis = 0, found = 0; axis < dims.size(); ++axis) {
    if (dims[axis] > 1) arrangement.roles[axis] = found++ == 0 ? AxisRole::rows : AxisRole::columns;
  }
  return arrangement;
}

std::optional<Arrangement> as_convolution(const Tensor& tensor) {
  using enum AxisRole;
  constexpr Index kWidestKernel = 16;
  constexpr Index kLeastFilters = 8;
  const Dims& dims = tensor.dims();
  if (dims.size() != 4) return std::nullopt;
  const auto inputs = [](Index count) { return count == 1 || count == 3 ? channels : grid; };
  const bool is_kernel_last =
      std::max(dims[2], dims[3]) <= kWidestKernel && (dims[2] == dims[3] || std::min(dims[2], dims[3]) == 1);
  if (is_kernel_last && dims[0] >= kLeastFilters && dims[0] * dims[1] <= kMostShownAtOnce / 16)
    return with_roles(4, {grid, inputs(dims[1]), rows, columns});
  // As TensorFlow and JAX keep them. Three photos have that shape too, but are smooth.
  if (dims[0] == dims[1] && dims[0] > 1 && dims[0] <= kWidestKernel && dims[3] >= kLeastFilters &&
      roughness(tensor, 1) > kSmooth)
    return with_roles(4, {rows, columns, inputs(dims[2]), grid});
  return std::nullopt;
}

Arrangement as_feature_maps(const Tensor& tensor) {
  constexpr Index kMostChannels = 4096;
  const Dims& dims = tensor.dims();
  const int rank = tensor.rank();
  Arrangement arrangement = guess_arrangement(tensor.spec());
  const Index first = dims[rank - 3];
  const Index last = dims[rank - 1];
  const bool is_rough = roughness(tensor, 1) > kSmooth;
  if (rank == 3 && is_rough && first <= 4 && last > 4 && last % 64 == 0 && last != dims[1])
    return image_arrangement(tensor.spec(), "hw");
  if (rank == 4 && std::min(first, last) > 4 &&
      is_rough != (roughness(tensor, dims[rank - 2] * last) > kSmooth))
    arrangement = image_arrangement(tensor.spec(), is_rough ? "hwc" : "chw");
  const int channel = arrangement.roles[rank - 1] == AxisRole::columns ? rank - 3 : rank - 1;
  if (rank == 4 && arrangement.roles[channel] == AxisRole::slider && dims[channel] <= kMostChannels &&
      element_count({dims.begin() + 1, dims.end()}) <= kMostShownAtOnce / 8) {
    arrangement.roles[0] = AxisRole::slider;
    arrangement.roles[channel] = AxisRole::grid;
  }
  return arrangement;
}

}  // namespace

Arrangement first_arrangement(const Tensor& tensor) {
  const Spec& spec = tensor.spec();
  if (tensor.rank() < 3 || tensor.size() == 0 || spec.axes != ImageAxes::unknown || !is_floating(spec.dtype))
    return guess_arrangement(spec);
  if (const std::optional<Arrangement> matrix = as_matrix(tensor.dims())) return *matrix;
  if (Range{5, 1 << 20}.contains(tensor.dims().back()) && rows_sum_to_one(tensor))
    return image_arrangement(spec, "hw");
  if (const std::optional<Arrangement> filters = as_convolution(tensor)) return *filters;
  return tensor.size() < kLeastToJudge ? guess_arrangement(spec) : as_feature_maps(tensor);
}

std::optional<PatchGrid> patch_grid_of(const Tensor& tokens) {
  constexpr Index kMostPrefix = 8;
  constexpr Index kMostTokens = 1 << 16;
  if ((tokens.rank() != 2 && tokens.rank() != 3) || tokens.size() == 0) return std::nullopt;
  const Index count = tokens.dims()[tokens.rank() - 2];
  std::optional<PatchGrid> best;
  double least = INFINITY;
  for (Index columns = 2; count <= kMostTokens && columns * columns <= 4 * count; ++columns) {
    const PatchGrid grid{count % columns, count / columns, columns};
    if (grid.prefix > kMostPrefix || grid.rows < 2 || grid.rows > 4 * columns) continue;
    // Where the values do not tell, a square with few other tokens wins.
    const double cost = roughness(tokens, columns * tokens.dims().back()) *
                        (grid.rows == columns ? 0.93 : 1) * (1 + 0.005 * static_cast<double>(grid.prefix));
    if (cost >= least) continue;
    least = cost;
    best = grid;
  }
  return best;
}

}  // namespace fovea
