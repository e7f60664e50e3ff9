#pragma once

#include "core/base/context.h"
#include "core/sampling/patch_taps.h"
#include "core/tensor/image_geometry.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// Channels-first images as flat pixels of that type.
template <class Lane>
Tensor with_channels_last(const Tensor& input, const ImageGeometry& images, const Context& context);

/// Sums the taps of patches with vectors. A lane is float or double.
template <class Lane>
class PatchSums {
 public:
  /// Whether a tap can name each element of such images.
  static bool can_read(const ImageGeometry& images) { return images.image_size() <= INT32_MAX; }

  /// Where the taps of all patches number about `taps`, and so repay it, the images are first copied into the
  /// type and order that suit the vectors.
  PatchSums(const Tensor& input, const ImageGeometry& images, const ImageGeometry& patches, double taps,
            const Context& context);

  std::int32_t row_stride() const { return static_cast<std::int32_t>(images_.y_stride()); }
  std::int32_t column_stride() const { return static_cast<std::int32_t>(images_.x_stride()); }

  /// One thread's sums. Each set of taps is summed only once the next is known, so that memory can fetch that
  /// meanwhile.
  class Writer {
   public:
    Writer(const PatchSums& sums, TensorBuilder& out) : sums_(sums), out_(out) {}

    /// To be filled in, and then taken.
    PatchTaps<Lane>& room() { return taps_[taken_ % 2]; }
    void take();
    void finish();

   private:
    void write(const PatchTaps<Lane>& taps, const PatchTaps<Lane>& next);

    const PatchSums& sums_;
    TensorBuilder& out_;
    std::array<PatchTaps<Lane>, 2> taps_;
    Index taken_ = 0;
  };

 private:
  Tensor input_;
  ImageGeometry images_;
  ImageGeometry patches_;
};

}  // namespace fovea
