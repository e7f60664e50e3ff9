#include <algorithm>
#include <cstring>

#include <atomic>
#include "core/sampling/halving_simd.h"
#include "core/sampling/nearest_cpu.h"
#include "core/sampling/passes_simd.h"
#include "core/simd/byte_shuffle.h"
#include "core/simd/transpose.h"
#include "core/tensor/values.h"

// No element's arithmetic depends on how the output is cut up, so here that may follow the thread count.
namespace fovea {
namespace {

// False if float32 left too many bytes in doubt.
template <class Lane>
bool sum_in_tiles(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context) {
  constexpr Index kLeastWork = Index{1} << 17;
  constexpr Index kMostWork = Index{1} << 25;
  const simd::Passes<Lane> passes = simd::plan_passes<Lane>(plan, in, out, simd::vectors_in_use(), context);
  const Index rows = plan.out.planes * plan.out.height;
  const Index work =
      plan.out.planes * std::ssize(passes.rows_read) * plan.in.width * plan.in.depth + out.size();
  const Index threads = context.thread_count();
  const Index wanted =
      std::max(work / kMostWork,
               std::min(threads == 1 ? 1 : (passes.goes_down_first ? 6 : 3) * threads, work / kLeastWork));
  // Bands that go across first read their first rows twice, so there are no more than it takes to share the
  // work out.
  const Index most_bands =
      passes.goes_down_first
          ? ceil_div(rows, passes.group)
          : plan.out.planes *
                std::max<Index>(1, std::ssize(passes.rows_read) /
                                       std::max<Index>(1, 2 * passes.lines_held * passes.rows_a_line));
  const Index strips = std::ssize(passes.strips);
  const Index together = passes.goes_down_first && most_bands >= wanted ? strips : 1;
  const Index columns = strips / together;
  const Index unit = passes.goes_down_first ? passes.group : 1;
  const Index height =
      unit * ceil_div(rows, unit * std::clamp<Index>(ceil_div(wanted, columns), 1, most_bands));
  const Index tiles = ceil_div(rows, height) * columns;
  std::atomic<bool> is_sound = true;
  context.for_chunks(tiles, wanted <= 1 ? tiles : 1, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop && is_sound; ++i) {
      const Index top = i / columns * height;
      if (!simd::run_passes(passes,
                            {Range{top, top + height}.cut_to(rows), {i % columns, i % columns + together}}))
        is_sound = false;
    }
  });
  return is_sound;
}

bool has_many_tiny_planes(const Separable& plan) {
  return plan.in.planes >= 32 && plan.in.prefix == 0 && plan.in.depth < 16 &&
         plan.in.width * plan.in.depth <= simd::kLongestShortRow &&
         plan.out.width * plan.out.depth <= simd::kLongestShortRow &&
         Range{1, 4097}.contains(plan.in.plane_size()) && plan.out.plane_size() <= 4096;
}

// A few planes at a time become the channels of one, along which the vectors run.
void resample_side_by_side(const Separable& plan, const Tensor& in, TensorBuilder& out,
                           const Context& context) {
  const Index given = plan.in.plane_size();
  const Index made = plan.out.plane_size();
  const Index together = ceil_div(items_per_chunk(std::max(given, made)), 16) * 16;
  context.for_chunks(plan.in.planes, together, [&](Range planes) {
    const Index count = planes.size();
    Separable one = plan;
    one.in.planes = one.out.planes = 1;
    one.in.depth = one.out.depth = plan.in.depth * count;
    one.stands_for_planes = true;
    TensorBuilder turned({in.dtype(), Shape({given * count})}, "input");
    TensorBuilder sums({out.dtype(), Shape({made * count})}, "size");
    simd::transpose_elements(size_of(in.dtype()), in.bytes(planes.start * given), given, count, given,
                             turned.bytes(), count);
    resample_quickly(one, turned.finish(), sums, context.in_order().unreported());
    simd::transpose_elements(size_of(out.dtype()), sums.bytes(), count, made, count,
                             out.bytes(planes.start * made), made);
  });
}

// A single column has no row for a vector to run along, but lies in memory as a single row does.
bool is_long_column(const Separable& plan) {
  return plan.arithmetic != TapArithmetic::fixed && plan.in.width == 1 && plan.out.width == 1 &&
         plan.out.height > simd::kLongestShortRow && plan.in.depth < 16 && plan.across.taps.size() == 1 &&
         plan.across.taps[0].weight == 1;
}

Separable as_row(Separable plan) {
  std::swap(plan.in.height, plan.in.width);
  std::swap(plan.out.height, plan.out.width);
  std::swap(plan.across, plan.down);
  return plan;
}

void pass_prefix(const Separable& plan, const Tensor& in, TensorBuilder& out) {
  const Index count = plan.in.prefix * plan.in.depth;
  for (Index plane = 0; count > 0 && plane < plan.in.planes; ++plane) {
    const Run from{plane * plan.in.plane_size(), count};
    const Run to{plane * plan.out.plane_size(), count};
    if (in.dtype() == out.dtype()) {
      std::memcpy(out.bytes(to.first), in.bytes(from.first), count * size_of(in.dtype()));
    } else {
      write_values(out, to, read_operands(in, from).data());
    }
  }
}

}  // namespace

void resample_quickly(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context) {
  if (is_long_column(plan)) return resample_quickly(as_row(plan), in, out, context);
  if (has_many_tiny_planes(plan)) {
    // Side by side, a vector copies many pixels, but all of the input is turned first.
    const bool picks = plan.arithmetic == TapArithmetic::copy &&
                       (simd::widest_byte_shuffle() > 16 || plan.out.plane_size() <= plan.in.plane_size());
    return (picks ? copy_nearest_planes : resample_side_by_side)(plan, in, out, context);
  }
  pass_prefix(plan, in, out);
  if (plan.arithmetic == TapArithmetic::copy) return copy_nearest(plan, in, out, context);
  if (const auto rounding = simd::halving_of(plan, in.dtype(), out.dtype()))
    return simd::halve(plan, *rounding, in, out, context);
  if (plan.arithmetic == TapArithmetic::fixed)
    return void(sum_in_tiles<std::int32_t>(plan, in, out, context));
  const bool tries_float32 = plan.suits_float32(out.dtype() == DType::uint8 ? DType::float32 : out.dtype());
  if (!tries_float32 || !sum_in_tiles<float>(plan, in, out, context))
    sum_in_tiles<double>(plan, in, out, context);
}

}  // namespace fovea
