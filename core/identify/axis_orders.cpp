#include "core/identify/axis_orders.h"

#include <numeric>
#include <set>

#include <fmt/format.h>
#include <cmath>
#include "core/identify/recipe.h"

namespace fovea {
namespace {

constexpr std::size_t kMostOrders = 720;

Dims unchanged_order(const Dims& dims) {
  Dims order(dims.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

// One for each order of the axes that are longer than 1.
std::vector<Dims> orders_where(const Dims& from, const std::function<bool(const Dims&)>& fits) {
  Dims order = unchanged_order(from);
  std::vector<Dims> orders;
  std::set<Dims> seen;
  do {
    Dims moving = order;
    std::erase_if(moving, [&](Index axis) { return from[axis] == 1; });
    if (fits(permuted(from, order)) && seen.insert(moving).second) orders.push_back(order);
  } while (orders.size() < kMostOrders && std::next_permutation(order.begin(), order.end()));
  return orders;
}

double sampled_distance(const Tensor& a, const Tensor& b, const Dims& order) {
  constexpr Index kSampled = 600;
  constexpr double kFarApart = 1e12;
  const IndexMap map = transposed_map(a.dims(), order);
  double distance = 0;
  for (Index i = 0; i < std::min(b.size(), kSampled); ++i) {
    const Index flat = scattered_position(i, b.size());
    const double first = a.flat_at(map.source(flat)).to_double();
    const double second = b.flat_at(flat).to_double();
    if (std::isfinite(first) != std::isfinite(second)) distance += kFarApart;
    if (std::isfinite(first - second)) distance += std::min(kFarApart, std::abs(first - second));
  }
  return distance;
}

}  // namespace

std::vector<Dims> axis_orders(const Dims& from, const Dims& to) {
  std::vector<Dims> orders = orders_where(from, [&](const Dims& dims) { return dims == to; });
  if (orders.empty())
    orders = orders_where(from,
                          [&](const Dims& dims) { return without_unit_axes(dims) == without_unit_axes(to); });
  // Moving only axes of length 1 is no move.
  for (Dims& order : orders) {
    Dims moving = order;
    std::erase_if(moving, [&](Index axis) { return from[axis] == 1; });
    if (std::ranges::is_sorted(moving)) order = unchanged_order(from);
  }
  std::ranges::sort(orders);
  return orders;
}

std::vector<Dims> every_axis_order(const Dims& from) {
  return orders_where(from, [](const Dims&) { return true; });
}

Dims permuted(const Dims& dims, const Dims& order) {
  Dims moved;
  for (const Index axis : order) moved.push_back(dims[axis]);
  return moved;
}

IndexMap transposed_map(const Dims& dims, const Dims& order) {
  return strided_map(permuted(dims, order), permuted(strides_of(dims), order));
}

Aligned aligned_with(const Tensor& a, const Tensor& b, const Context& context) {
  constexpr double kFarNearer = 0.2;
  const std::string shapes =
      fmt::format("The shapes differ: {} and {}.", a.spec().shape.text(), b.spec().shape.text());
  const std::vector<Dims> orders = axis_orders(a.dims(), b.dims());
  if (orders.empty()) return {.remark = shapes};
  const auto distance = [&](const Dims& order) {
    return sampled_distance(a, b, order) * (std::ranges::is_sorted(order) ? kFarNearer : 1);
  };
  Aligned aligned{.order = orders.size() == 1 ? orders[0] : std::ranges::min(orders, {}, distance)};
  aligned.is_reordered = !std::ranges::is_sorted(aligned.order);
  if (!aligned.is_reordered && a.dims() == b.dims()) return {a, aligned.order};
  aligned.tensor = follow(transposing_moves(aligned.order), a, context).view(b.dims());
  aligned.remark =
      aligned.is_reordered
          ? fmt::format("{}The first is compared with its axes in the order {}.",
                        a.dims() == b.dims() ? "" : shapes + " ", index_text(aligned.order))
          : fmt::format("The shapes {} and {} differ only in axes of length 1, which are ignored.",
                        a.spec().shape.text(), b.spec().shape.text());
  return aligned;
}

}  // namespace fovea
