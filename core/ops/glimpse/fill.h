#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/base/context.h"
#include "core/base/philox.h"
#include "core/ops/glimpse/fill_simd.h"
#include "core/ops/glimpse/glimpse_math.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// One entry for each channel of each image; null when nothing is filled with noise.
using FillRanges = std::shared_ptr<const std::vector<FillRange>>;

/// What a tensor's ranges are cached under.
std::string fill_ranges_key(std::uint64_t tensor_id, const GlimpseGeometry& geometry);

/// Covers the images that have a window over their edge. With a cache, a tensor is measured only once.
FillRanges fill_ranges(const Tensor& input, const GlimpseGeometry& geometry, std::span<const Window> windows,
                       const Context& context);

/// The ranges of one image alone.
FillRanges image_fill_ranges(const Tensor& input, const GlimpseGeometry& geometry, Index image,
                             const Context& context);

/// The values of the cells outside the image, before they are rounded to the output's type.
class Fill {
 public:
  /// The ranges start with those of `first_image`.
  Fill(const GlimpseGeometry& geometry, FillRanges ranges, Index first_image = 0);

  const GlimpseGeometry& geometry() const { return geometry_; }
  const Stream& stream() const { return stream_; }
  const FillRange& range(Pixel cell) const;
  float draw(Pixel cell) const;
  double at(Pixel cell) const;

 private:
  GlimpseGeometry geometry_;
  FillRanges ranges_;
  Index first_image_;
  Stream stream_;
};

/// Where runs of fill lie nearer together than this, one over everything costs less.
inline constexpr Index kShortestRunOfFill = 96;

/// Draws runs of a noise fill with vectors, as far as that is accurate enough for the element type. Integers
/// come out as those of `Fill::at` do.
class FillDrawer {
 public:
  static constexpr Index kMostAtOnce = 2048;

  FillDrawer(const Fill& fill, DType dtype) : fill_(fill), dtype_(dtype) {}

  /// `count` values in channels-last order from `first` on, within one glimpse. They last until the next
  /// call.
  const double* draw(Pixel first, Index count);
  /// The same for float32, written in place.
  void draw_into(Pixel first, Index count, float* out);

 private:
  /// Also brings the table up to date.
  const float* draws_for(Pixel first, Index count);
  const Fill& fill_;
  DType dtype_;
  const FillRange* tabulated_ = nullptr;
  simd::FillTable table_;
  std::array<float, kMostAtOnce + 64> draws_{};
  std::array<double, kMostAtOnce + 8> values_;
};

}  // namespace fovea
