#pragma once

#include <optional>
#include <utility>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// The pixels between the images of a sheet, which are 0.
inline constexpr Index kSheetGap = 2;

/// The images of a tensor that is not empty, as `[N,H,W,C]` with up to four channels and the same values.
Tensor image_stack(const Tensor& tensor, const Context& context = {});

/// The tensor's axes in the order that its stack has them.
Dims image_stack_order(const Spec& spec);

/// How values become the samples of a PNG.
struct PixelMapping {
  DType dtype = DType::uint8;
  std::optional<std::pair<double, double>> range;  ///< Without one the values are kept.

  /// The rule as a sentence.
  std::string text() const;
};

/// uint8 and uint16 keep their values where they fit and no range is given. Anything else maps `range`, or
/// its finite range, to black and white. `bits` of 0 means 16 for uint16 and otherwise 8.
PixelMapping pixel_mapping(const Tensor& tensor, std::optional<std::pair<double, double>> range, int bits,
                           const Context& context = {});

/// The images of a stack side by side, as `[H,W,C]`.
Tensor make_sheet(const Tensor& stack, const PixelMapping& mapping, const Context& context = {});

}  // namespace fovea
