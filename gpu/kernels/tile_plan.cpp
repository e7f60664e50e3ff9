#include "gpu/kernels/tile_plan.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace fovea::gpu {
namespace {

constexpr Index kWidestAccess = 16;
// Offsets within a tile are kept in 32 bits.
constexpr Index kFarthestInTile = Index{1} << 26;

using Side = Index Digit::*;

std::vector<std::size_t> order_by(const std::vector<Digit>& digits, Side stride) {
  std::vector<std::size_t> order(digits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return digits[i].*stride; });
  return order;
}

// Widens the tile along one side's fastest digits until a run on that side has `wanted` units.
void grow_tile(Dims& tile, const Transposition& t, Side stride, Index wanted) {
  Index run = 1;
  for (const std::size_t i : order_by(t.digits, stride)) {
    const Digit& digit = t.digits[i];
    const Index others = std::accumulate(tile.begin(), tile.end(), Index{1}, std::multiplies<>()) / tile[i];
    const Index room =
        std::min(tile_capacity(t.unit_bytes) / others,
                 1 + kFarthestInTile / std::max({digit.in_stride, digit.out_stride, Index{1}}));
    Index extent =
        std::min(digit.extent, static_cast<Index>(std::bit_ceil<std::uint64_t>(ceil_div(wanted, run))));
    if (extent > room) extent = static_cast<Index>(std::bit_floor<std::uint64_t>(room));
    tile[i] = std::max(tile[i], extent);
    run *= tile[i];
    if (tile[i] < digit.extent) return;
  }
}

bool can_pack(const std::vector<Digit>& within, const std::vector<Digit>& tiles, Side stride, Index base,
              Index units) {
  Index run = 1;
  auto digit = within.begin();
  for (; digit != within.end() && (*digit).*stride == run; ++digit) run *= digit->extent;
  const auto aligned = [&](const Digit& other) { return other.*stride % units == 0; };
  return units > 1 && run % units == 0 && base % units == 0 && std::all_of(digit, within.end(), aligned) &&
         std::ranges::all_of(tiles, aligned);
}

TilePlan plan_whole_tiles(const Transposition& t, const Dims& tile) {
  TilePlan plan{.in_base = t.in_base, .out_base = t.out_base};
  for (const std::size_t i : order_by(t.digits, &Digit::out_stride)) {
    const Digit& digit = t.digits[i];
    if (digit.extent > tile[i])
      plan.tiles.push_back({digit.extent / tile[i], digit.in_stride * tile[i], digit.out_stride * tile[i]});
  }
  for (const std::size_t i : order_by(t.digits, &Digit::in_stride)) {
    if (tile[i] == 1) continue;
    plan.reads.push_back({tile[i], t.digits[i].in_stride, t.digits[i].out_stride, plan.volume});
    plan.volume *= tile[i];
  }
  plan.writes = plan.reads;
  std::ranges::stable_sort(plan.writes, {}, &Digit::out_stride);
  plan.packs_reads =
      can_pack(plan.reads, plan.tiles, &Digit::in_stride, t.in_base, kWidestAccess / t.unit_bytes);
  plan.packs_writes =
      can_pack(plan.writes, plan.tiles, &Digit::out_stride, t.out_base, kWidestAccess / t.unit_bytes);
  return plan;
}

}  // namespace

std::optional<Transposition> transposition_of(const IndexMap& map, Index element_bytes) {
  Transposition t{.unit_bytes = element_bytes, .in_base = map.first};
  Index out_stride = 1;
  const auto add = [&](Index extent, Index in_stride) {
    if (extent == 1) return;
    if (!t.digits.empty() && in_stride == t.digits.back().in_stride * t.digits.back().extent) {
      t.digits.back().extent *= extent;
    } else {
      t.digits.push_back({extent, in_stride, out_stride});
    }
    out_stride *= extent;
  };
  for (int axis = map.rank - 1; axis >= 0; --axis) {
    const AxisRule& rule = map.axes[axis];
    if (rule.extent % (rule.low_radix * rule.middle_radix) != 0) return std::nullopt;
    add(rule.low_radix, rule.low_stride);
    add(rule.middle_radix, rule.middle_stride);
    add(rule.extent / rule.low_radix / rule.middle_radix, rule.high_stride);
  }
  // Elements that are neighbours on both sides move as one wider unit.
  while (t.unit_bytes < kWidestAccess && !t.digits.empty() && t.digits[0].in_stride == 1 &&
         t.digits[0].extent % 2 == 0 && t.in_base % 2 == 0 &&
         std::all_of(t.digits.begin() + 1, t.digits.end(),
                     [](const Digit& digit) { return digit.in_stride % 2 == 0; })) {
    t.unit_bytes *= 2;
    t.in_base /= 2;
    t.digits[0].extent /= 2;
    std::for_each(t.digits.begin() + 1, t.digits.end(), [](Digit& digit) {
      digit = {digit.extent, digit.in_stride / 2, digit.out_stride / 2};
    });
  }
  return t;
}

Transposition inverted(Transposition transposition) {
  for (Digit& digit : transposition.digits) std::swap(digit.in_stride, digit.out_stride);
  return transposition;
}

std::vector<TilePlan> plan_tiles(const Transposition& transposition) {
  Dims tile(transposition.digits.size(), 1);
  grow_tile(tile, transposition, &Digit::in_stride, std::clamp<Index>(128 / transposition.unit_bytes, 8, 64));
  grow_tile(tile, transposition, &Digit::out_stride, tile_capacity(transposition.unit_bytes));
  Transposition whole = transposition;
  std::vector<TilePlan> plans;
  for (std::size_t i = 0; i < tile.size(); ++i) {
    Transposition rest = whole;
    Digit& digit = whole.digits[i];
    rest.digits[i].extent = digit.extent % tile[i];
    if (rest.digits[i].extent == 0) continue;
    digit.extent -= rest.digits[i].extent;
    rest.in_base += digit.extent * digit.in_stride;
    rest.out_base += digit.extent * digit.out_stride;
    for (const TilePlan& plan : plan_tiles(rest)) plans.push_back(plan);
  }
  plans.push_back(plan_whole_tiles(whole, tile));
  return plans;
}

}  // namespace fovea::gpu
