#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/render/colours.h"

namespace fovea {

struct IndexedPixels {
  std::vector<Argb> palette;
  std::vector<std::uint8_t> indices;
};

/// Reduces opaque pixels to at most `most` colours, of up to 256; exactly, if they have no more. A pixel of 0
/// is left out, and gets the index `most`.
IndexedPixels reduce_colours(std::span<const Argb> pixels, int most);

}  // namespace fovea
