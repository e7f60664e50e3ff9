#include "core/sampling/nearest_cpu.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include "core/base/short_copy.h"
#include "core/simd/byte_shuffle.h"

namespace fovea {
namespace {

// Copies the same pixels from each of many rows.
class PixelPicker {
 public:
  /// `sources` count pixels.
  PixelPicker(Dims sources, Index pixel_bytes, Index rows)
      : starts_(std::move(sources)), pixel_bytes_(pixel_bytes) {
    constexpr Index kRowsThatRepayAShuffle = 64;
    for (Index& start : starts_) start *= pixel_bytes;
    if (rows >= kRowsThatRepayAShuffle) shuffle_ = simd::ByteShuffle::of(starts_, pixel_bytes);
  }

  void pick(const std::byte* from, std::byte* to) const {
    if (shuffle_) return shuffle_->run(from, to);
    copy_runs(from, to, starts_, pixel_bytes_);
  }

 private:
  Dims starts_;
  Index pixel_bytes_;
  std::optional<simd::ByteShuffle> shuffle_;
};

}  // namespace

void copy_nearest_planes(const Separable& plan, const Tensor& in, TensorBuilder& out,
                         const Context& context) {
  Dims sources;
  sources.reserve(plan.out.height * plan.out.width);
  for (const Tap& row : plan.down.taps) {
    for (const Tap& column : plan.across.taps) sources.push_back(row.source * plan.in.width + column.source);
  }
  const PixelPicker picker(std::move(sources), plan.in.depth * size_of(in.dtype()), plan.out.planes);
  context.for_chunks(plan.out.planes, items_per_chunk(plan.out.height * plan.out.width), [&](Range planes) {
    for (Index plane = planes.start; plane < planes.stop; ++plane)
      picker.pick(in.bytes(plan.in.flat({plane, 0, 0, 0})), out.bytes(plan.out.flat({plane, 0, 0, 0})));
  });
}

void copy_nearest(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context) {
  const Index pixel_bytes = plan.in.depth * size_of(in.dtype());
  const Index row_bytes = plan.out.width * pixel_bytes;
  Dims sources(plan.out.width);
  std::ranges::transform(plan.across.taps, sources.begin(), &Tap::source);
  const PixelPicker picker(std::move(sources), pixel_bytes,
                           plan.out.planes * std::min(plan.in.height, plan.out.height));
  context.for_chunks(plan.out.planes * plan.out.height, items_per_chunk(row_bytes / 8), [&](Range rows) {
    for (Index row = rows.start; row < rows.stop; ++row) {
      const Index plane = row / plan.out.height;
      const Index y = row % plan.out.height;
      const Index source = plan.down.taps[y].source;
      std::byte* to = out.bytes(plan.out.flat({plane, y, 0, 0}));
      if (row > rows.start && y > 0 && plan.down.taps[y - 1].source == source) {
        std::memcpy(to, to - row_bytes, row_bytes);
      } else {
        picker.pick(in.bytes(plan.in.flat({plane, source, 0, 0})), to);
      }
    }
  });
}

}  // namespace fovea
