#pragma once

#include <functional>
#include <optional>

#include "core/op/call.h"
#include "core/placement/footprint.h"

namespace fovea {

/// The points at which one patch samples its image, in rows and columns.
struct Mesh {
  Index rows = 0;
  Index columns = 0;
  std::function<Point(Index row, Index column)> at;
  /// Whether a sample there is filled in, or read from somewhere else.
  std::function<bool(Point)> is_padding;
  std::optional<Footprint> binned;  ///< What is cut into one bin for each pixel of the patch, if anything is.
};

/// Of an op that takes patches by sampling its main input between the pixels.
struct MeshOffer {
  struct Layout {
    ImageGeometry patches;
    std::function<Index(Index patch)> image_of;
  };

  std::function<ImageGeometry(const Signature&)> images;
  std::function<Layout(const Call&)> layout;
  std::function<Mesh(const Call&, Index patch)> mesh;
  std::string alignment;  ///< The flag that moves the samples by parts of a pixel, if it has one.
  /// How far a sample moves, in pixels, if a gradient op's result is added to the input that it is for. Empty
  /// for a call whose result moves none. Optional.
  std::function<std::function<Point(Index patch, Index row, Index column)>(const Call&, const Tensor& result)>
      pull;
};

}  // namespace fovea
