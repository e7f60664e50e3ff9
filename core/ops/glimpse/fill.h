#pragma once

#include <memory>
#include <vector>

#include "core/base/context.h"
#include "core/ops/glimpse/glimpse_math.h"
#include "core/ops/random/philox.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// One entry for each channel of each image; null when nothing is filled with noise.
using FillRanges = std::shared_ptr<const std::vector<FillRange>>;

/// What a tensor's ranges are cached under.
std::string fill_ranges_key(std::uint64_t tensor_id, const GlimpseGeometry& geometry);

/// Covers the images that have a window over their edge. With a cache, a tensor is measured only once.
FillRanges fill_ranges(const Tensor& input, const GlimpseGeometry& geometry,
                       const std::vector<Window>& windows, const Context& context);

/// Covers at least this image.
FillRanges fill_ranges(const Tensor& input, const GlimpseGeometry& geometry, Index image,
                       const Context& context);

/// The values of the cells outside the image, before they are rounded to the output's type.
class Fill {
 public:
  Fill(const GlimpseGeometry& geometry, FillRanges ranges);

  const Stream& stream() const { return stream_; }
  const FillRange& range(Pixel cell) const;
  float draw(Pixel cell) const;
  double at(Pixel cell) const;

  /// `count` values in channels-last order from `first` on, within one glimpse. They are drawn with vectors,
  /// as far as that is accurate enough for `dtype`; integers come out as those of `at` do.
  void draw_many(Pixel first, Index count, DType dtype, double* out) const;
  static constexpr Index kMostAtOnce = 2048;

 private:
  float draw(Index index) const;

  GlimpseGeometry geometry_;
  FillRanges ranges_;
  Stream stream_;
};

}  // namespace fovea
