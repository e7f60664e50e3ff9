#include <algorithm>
#include <array>
#include <vector>
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/gather.h"
#include "gpu/kernels/tiles.h"

namespace fovea::gpu {

namespace {

// One axis of the output.
struct Walk {
  Index extent;
  Index stride;
  Index before = 0;  ///< Padding, after which `inputs` positions have a source.
  Index inputs = extent;
  Index period = 1;  ///< `stride` is that of whole periods.
  Index stride_in_period = 0;
};

// Each thread writes up to 16 bytes. The cache joins its reads with those of its neighbours.
template <class Unit, class Offset>
struct GatherKernel {
  static constexpr int kPack = std::min<int>(8, 16 / sizeof(Unit));
  using Offsets = Pack<Offset, kPack>;

  struct Axis {
    DivisorOf<Offset> extent;
    DivisorOf<Offset> period;
    Offset stride;
    Offset stride_in_period;
    Offset before;
    Offset inputs;
  };

  const Unit* in;
  Unit* out;
  Offset size;
  Unit padding;
  int rank = 0;
  std::array<Axis, kMostDigits> axes{};

  // Gives a bit for each that lies in the padding.
  static FOVEA_DEVICE unsigned step(const Axis& axis, Offsets positions, Offsets& sources) {
    unsigned padded = 0;
    if (axis.inputs < axis.extent.value()) {
      FOVEA_UNROLL
      for (int k = 0; k < kPack; ++k)
        padded |= is_within(positions[k] -= axis.before, axis.inputs) ? 0 : 1U << k;
    } else if (axis.period.value() > 1) {
      FOVEA_UNROLL
      for (int k = 0; k < kPack; ++k) {
        const auto [periods, left] = axis.period.divide(positions[k]);
        sources[k] += left * axis.stride_in_period;
        positions[k] = periods;
      }
    }
    FOVEA_UNROLL
    for (int k = 0; k < kPack; ++k) sources[k] += positions[k] * axis.stride;
    return padded;
  }

  FOVEA_DEVICE void operator()(Index thread) const {
    const Offset first = static_cast<Offset>(thread) * kPack;
    Offsets rest;
    Offsets sources{};
    unsigned padded = 0;
    FOVEA_UNROLL
    for (int k = 0; k < kPack; ++k) rest[k] = std::min(first + k, size - 1);
    FOVEA_ROLLED
    for (int i = 0; i < rank - 1; ++i) {
      Offsets positions;
      FOVEA_UNROLL
      for (int k = 0; k < kPack; ++k) {
        const auto [quotient, remainder] = axes[i].extent.divide(rest[k]);
        rest[k] = quotient;
        positions[k] = remainder;
      }
      padded |= step(axes[i], positions, sources);
    }
    padded |= step(axes[rank - 1], rest, sources);
    Pack<Unit, kPack> pack;
    FOVEA_UNROLL
    for (int k = 0; k < kPack; ++k) pack[k] = (padded >> k & 1) != 0 ? padding : load(in + sources[k]);
    store_up_to(out + first, size - first, pack);
  }
};

// The fastest axis comes first.
template <class Unit>
void gather(std::vector<Walk> walks, const DeviceTensor& in, Index first, const DeviceTensor& out,
            Unit padding = {}) {
  if (walks.empty()) walks.push_back({1, 0});
  const Index size = out.size * size_of(out.dtype) / Index{sizeof(Unit)};
  visit_offsets(std::max(in.size, out.size), [&]<class Offset>(Offset) {
    GatherKernel<Unit, Offset> kernel{in.data<Unit>() + first, out.data<Unit>(), static_cast<Offset>(size),
                                      padding};
    for (const Walk& walk : walks) {
      kernel.axes.at(kernel.rank++) = {
          DivisorOf<Offset>(walk.extent),   DivisorOf<Offset>(walk.period),
          static_cast<Offset>(walk.stride), static_cast<Offset>(walk.stride_in_period),
          static_cast<Offset>(walk.before), static_cast<Offset>(walk.inputs)};
    }
    launch_each(ceil_div(size, kernel.kPack), kernel);
  });
}

// Tiles repay their several launches where the output is large and its neighbours lie far apart in the input.
std::vector<TilePlan> tiles_worth_moving(const Transposition& t, Index size) {
  // The simulated grid, with its few blocks, gets to tiles sooner.
  if (size < most_blocks() * kBlockThreads ||
      std::ranges::any_of(t.digits, [](const Digit& digit) { return digit.in_stride <= 0; }) ||
      std::ranges::is_sorted(t.digits, {}, &Digit::in_stride))
    return {};
  std::vector<TilePlan> plans = plan_tiles(t);
  return plans.back().volume * 8 < tile_capacity(t.unit_bytes) ? std::vector<TilePlan>() : plans;
}

}  // namespace

void transpose_on_device(const Transposition& transposition, const DeviceTensor& in,
                         const DeviceTensor& out) {
  const std::vector<TilePlan> plans = tiles_worth_moving(transposition, out.size);
  for (const TilePlan& plan : plans) move_tiles(plan, transposition.unit_bytes, in, out);
  if (!plans.empty()) return;
  std::vector<Digit> digits = transposition.digits;
  std::ranges::stable_sort(digits, {}, &Digit::out_stride);
  std::vector<Walk> walks;
  for (const Digit& digit : digits) {
    if (digit.extent > 1) walks.push_back({digit.extent, digit.in_stride});
  }
  visit_unit(transposition.unit_bytes,
             [&]<class Unit>(Unit) { gather<Unit>(walks, in, transposition.in_base, out); });
}

void gather_on_device(const IndexMap& map, const DeviceTensor& in, const DeviceTensor& out) {
  if (const auto transposition = transposition_of(map, size_of(in.dtype)))
    return transpose_on_device(*transposition, in, out);
  // A lossy resample, which has no middle digits.
  std::vector<Walk> walks;
  for (int i = map.rank - 1; i >= 0; --i) {
    const AxisRule& axis = map.axes[i];
    walks.push_back({.extent = axis.extent,
                     .stride = axis.high_stride,
                     .period = axis.low_radix,
                     .stride_in_period = axis.low_stride});
  }
  visit_width(size_of(in.dtype), [&]<class Unit>(Unit) { gather<Unit>(walks, in, map.first, out); });
}

void pad_on_device(const Padding& padding, std::uint64_t bits, const DeviceTensor& in,
                   const DeviceTensor& out) {
  std::vector<Walk> walks;
  Index stride = 1;
  for (int i = padding.rank - 1; i >= 0; --i) {
    const Padding::Axis& axis = padding.axes[i];
    walks.push_back({axis.outputs, stride, axis.before, axis.inputs});
    stride *= axis.inputs;
  }
  visit_width(size_of(out.dtype),
              [&]<class Unit>(Unit) { gather(walks, in, 0, out, static_cast<Unit>(bits)); });
}

}  // namespace fovea::gpu
