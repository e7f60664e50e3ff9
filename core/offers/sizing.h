#pragma once

#include <functional>

#include "core/op/call.h"
#include "core/tensor/image_geometry.h"

namespace fovea {

/// Of an op whose output images have the height and width that a parameter gives.
struct SizingOffer {
  std::string parameter;
  /// The images of the input, whose aspect a size may keep.
  std::function<ImageGeometry(const Signature&)> source;
};

/// The size with this shorter side. The longer is cut to a whole number, as torchvision does.
inline std::array<Index, 2> size_with_shorter_side(const ImageGeometry& source, Index side) {
  const auto scaled = [side](Index longer, Index shorter) {
    return static_cast<Index>(std::min(
        0x1p62, static_cast<double>(side) * static_cast<double>(longer) / static_cast<double>(shorter)));
  };
  return source.height <= source.width ? std::array{side, scaled(source.width, source.height)}
                                       : std::array{scaled(source.height, source.width), side};
}

}  // namespace fovea
