#include <bit>
#include <vector>
#include "core/ops/resize/resize_plan.h"
#include "gpu/kernels/device_taps.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"
#include "gpu/kernels/readers.h"

namespace fovea::gpu {

// A thread takes one place in several planes. The host works out the taps, which are few.
namespace {

template <class Reader>
struct RealResize : RealSums<Reader> {
  Floats out;
  std::uint8_t* bytes;

  FOVEA_DEVICE void put(Index flat, typename Reader::Real sum) const {
    // Bytes are only ever rounded from doubles.
    sizeof sum == 8 && bytes ? store(bytes + flat, round_to_integer<std::uint8_t>(sum)) : out.put(flat, sum);
  }
};

// What the two kinds share that keep the element type.
template <class Unit, class OffsetType, class Working>
struct UnitResize {
  using Offset = OffsetType;
  using Weight = std::int32_t;
  using Value = Working;

  const Unit* in;
  Unit* out;

  FOVEA_DEVICE Value read(Offset i) const { return load(in + i); }
  FOVEA_DEVICE void put(Index flat, Value value) const { store(out + flat, static_cast<Unit>(value)); }
};

template <class Unit, class Offset>
struct NearestResize : UnitResize<Unit, Offset, Unit> {
  FOVEA_DEVICE Unit start_across() const { return 0; }
  FOVEA_DEVICE Unit start_down() const { return 0; }
  FOVEA_DEVICE Unit add_across(Unit /*sum*/, int /*weight*/, Unit value) const { return value; }
  FOVEA_DEVICE Unit add_down(Unit /*sum*/, int /*weight*/, Unit row) const { return row; }
  FOVEA_DEVICE Unit finished(Unit value) const { return value; }
};

template <class Offset>
struct FixedResize : UnitResize<std::uint8_t, Offset, std::int32_t> {
  FixedPass across;
  FixedPass down;

  FOVEA_DEVICE int start_across() const { return across.start; }
  FOVEA_DEVICE int start_down() const { return down.start; }
  FOVEA_DEVICE int add_across(int sum, int weight, int value) const {
    return fixed_step(across, sum, weight, value);
  }
  FOVEA_DEVICE int add_down(int sum, int weight, int row) const {
    return fixed_step(down, sum, weight, fixed_result(across, row));
  }
  FOVEA_DEVICE int finished(int sum) const { return fixed_result(down, sum); }
};

Index table_size(const AxisTaps& axis) { return (axis.widest() + 1) * axis.outputs(); }

template <class Offset, class Weight>
void fill_table(const TapTable<Offset, Weight>& table, const AxisTaps& axis, Index stride) {
  for (Offset output = 0; output < table.outputs; ++output) {
    Offset& count = table.entries[output].offset;
    for (const Tap& tap : axis.of(output))
      *table.place(output, count++) = {static_cast<Offset>(tap.source * stride),
                                       static_cast<Weight>(tap.weight)};
  }
}

// Lane `i` of a thread lies `i * groups` planes on, so that adjacent threads write adjacent elements.
template <class Sums, int Lanes>
struct ResizeKernel {
  using Offset = typename Sums::Offset;
  using Table = TapTable<Offset, typename Sums::Weight>;

  Sums sums;
  Table across;
  Table down;
  DivisorOf<Offset> depth;
  DivisorOf<Offset> pixels;  ///< Of a plane of the output, with its prefix.
  DivisorOf<Offset> width;
  Offset prefix;
  Offset planes;
  Offset groups;
  Offset in_plane;
  Index threads;

  FOVEA_DEVICE void operator()(Index thread) const {
    const auto [pixel, channel] = depth.divide(static_cast<Offset>(thread));
    const auto [group, place] = pixels.divide(pixel);
    Pack<Offset, Lanes> starts;
    FOVEA_UNROLL
    for (int lane = 0; lane < Lanes; ++lane)
      starts[lane] = std::min(group + lane * groups, planes - 1) * in_plane +
                     std::min(place, prefix) * depth.value() + channel;
    Pack<typename Sums::Value, Lanes> results;
    if (place < prefix) {
      FOVEA_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) results[lane] = sums.read(starts[lane]);
    } else {
      const auto [y, x] = width.divide(place - prefix);
      results = sum_taps(sums, TapList(down, y), TapList(across, x), starts);
    }
    FOVEA_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      if (group + lane * groups < planes) sums.put(thread + lane * threads, results[lane]);
    }
  }
};

template <int Lanes, class Sums>
void resize_in_lanes(const Separable& plan, const Sums& sums) {
  using Kernel = ResizeKernel<Sums, Lanes>;
  using Offset = typename Sums::Offset;
  const auto width = static_cast<Offset>(plan.out.width);
  const auto height = static_cast<Offset>(plan.out.height);
  const Index first_down = table_size(plan.across);
  std::vector<typename Kernel::Table::Entry> entries(first_down + table_size(plan.down));
  fill_table(typename Kernel::Table{entries.data(), width}, plan.across, plan.in.depth);
  fill_table(typename Kernel::Table{entries.data() + first_down, height}, plan.down,
             plan.in.width * plan.in.depth);
  const auto held = uploaded(entries);
  const Index groups = ceil_div(plan.out.planes, Lanes);
  const Index threads = groups * plan.out.plane_size();
  launch_each(threads, Kernel{sums,
                              {held.data(), width},
                              {held.data() + first_down, height},
                              DivisorOf<Offset>(plan.out.depth),
                              DivisorOf<Offset>(plan.out.prefix + plan.out.height * plan.out.width),
                              DivisorOf<Offset>(width),
                              static_cast<Offset>(plan.out.prefix),
                              static_cast<Offset>(plan.out.planes),
                              static_cast<Offset>(groups),
                              static_cast<Offset>(plan.in.plane_size()),
                              threads});
}

template <class Sums>
void resize_with(const Separable& plan, const Sums& sums) {
  if constexpr (sizeof(typename Sums::Offset) == 4) {
    if (fills_lanes(plan.out.planes)) return resize_in_lanes<kTapLanes>(plan, sums);
  }
  resize_in_lanes<1>(plan, sums);
}

void resize_at_once(const Separable& plan, bool needs_double, Headroom headroom, const DeviceTensor& in,
                    const DeviceTensor& out) {
  const Index reach = std::max({in.size, out.size, table_size(plan.across), table_size(plan.down)});
  if (plan.arithmetic == TapArithmetic::real) {
    auto* bytes = out.dtype == DType::uint8 ? out.data<std::uint8_t>() : nullptr;
    return UsualReadersAnd<TypedReader<std::uint8_t, double>, TypedReader<float, double>>::visit(
        in, needs_double, reach, [&]<class Reader>(Reader read) {
          resize_with(plan, RealResize<Reader>{{read, headroom}, Floats(out), bytes});
        });
  }
  visit_offsets(reach, [&]<class Offset>(Offset) {
    if (plan.arithmetic == TapArithmetic::fixed) {
      return resize_with(
          plan, FixedResize<Offset>{
                    {in.data<std::uint8_t>(), out.data<std::uint8_t>()}, plan.across_pass, plan.down_pass});
    }
    visit_width(size_of(in.dtype), [&]<class Unit>(Unit) {
      resize_with(plan, NearestResize<Unit, Offset>{{in.data<Unit>(), out.data<Unit>()}});
    });
  });
}

// Sums along one axis, as a resize of planes that are one row high.
Separable one_pass(const Separable& plan, const AxisTaps& axis, FixedPass pass, Index rows, Index depth) {
  return {{rows, 1, axis.inputs, depth},
          {rows, 1, axis.outputs(), depth},
          axis,
          {1, {{0, 1}}, {0, 1}},
          plan.arithmetic,
          pass};
}

// Two passes sum each row once and not once for each output that reads it, but go through memory.
bool prefers_two_passes(const Separable& plan) {
  constexpr double kTapsAWrite = 6;
  // A second launch and upload take as long as so many taps.
  constexpr double kTapsAPass = 2e7;
  if (plan.in.prefix > 0 || plan.across_pass.most != FixedPass().most) return false;
  const auto across = static_cast<double>(plan.across.taps.size());
  const auto down = static_cast<double>(plan.down.taps.size());
  const auto width = static_cast<double>(plan.out.width);
  const double saved =
      across * down - (across + kTapsAWrite * width) * static_cast<double>(plan.in.height) - width * down;
  // A thread that sums a wide window alone takes long, however few there are.
  constexpr Index kMostTapsAlone = 256;
  return saved * static_cast<double>(plan.in.planes * plan.in.depth) > kTapsAPass ||
         (saved > 0 && plan.across.widest() * plan.down.widest() > kMostTapsAlone);
}

Headroom leave_headroom(Separable& plan) {
  // No weight is much over 1.
  const Headroom headroom(
      static_cast<double>(std::bit_ceil<std::uint64_t>(2 * plan.across.widest() * plan.down.widest())));
  for (Tap& tap : plan.across.taps) tap.weight = headroom.shrunk(tap.weight);
  return headroom;
}

}  // namespace

void launch_resize(const Launch& call) {
  Separable plan = plan_resize(call.signature, call.context).sums;
  const bool needs_double = !plan.suits_float32(call.out.dtype);
  const Headroom headroom =
      plan.arithmetic == TapArithmetic::real && !needs_double ? leave_headroom(plan) : Headroom();
  if (!prefers_two_passes(plan))
    return resize_at_once(plan, needs_double, headroom, call.inputs.back(), call.out);
  const Index rows = plan.in.planes * plan.in.height;
  const Index row_length = plan.out.width * plan.in.depth;
  const DType real = needs_double ? DType::float64 : DType::float32;
  const DeviceTensor between =
      DeviceTensor::of(plan.arithmetic == TapArithmetic::fixed ? DType::uint8 : real, rows * row_length);
  resize_at_once(one_pass(plan, plan.across, plan.across_pass, rows, plan.in.depth), needs_double, Headroom(),
                 call.inputs.back(), between);
  resize_at_once(one_pass(plan, plan.down, plan.down_pass, plan.in.planes, row_length), needs_double,
                 headroom, between, call.out);
}

Launchers resize_launchers() { return {{"resize", launch_resize}, {"resize_grad", launch_resize}}; }

}  // namespace fovea::gpu
