#include "core/tensor/woven_copy.h"

#include <algorithm>
#include <optional>
#include <utility>
#include "core/base/scratch.h"
#include "core/base/short_copy.h"
#include "core/simd/transpose.h"

namespace fovea {
namespace {

// Of each axis, `from` is the stride on the woven side.
struct Weave {
  CopyAxis lines, blocks, down, across, channels;

  Index block_pixels() const { return down.extent * across.extent; }
  Index block_size() const { return block_pixels() * channels.extent; }
};

std::optional<Weave> weave_of(std::vector<CopyAxis> axes) {
  const auto take = [&](Index stride) {
    const auto found = std::ranges::find(axes, stride, &CopyAxis::from);
    if (found == axes.end()) return CopyAxis();
    const CopyAxis taken = *found;
    axes.erase(found);
    return taken;
  };
  Weave weave;
  weave.across = take(1);
  weave.down = take(weave.across.extent);
  weave.channels = take(weave.block_pixels());
  weave.blocks = take(weave.block_size());
  if (axes.size() > 1 || weave.down.extent == 1 || weave.channels.to != 1 ||
      weave.across.to != weave.channels.extent || weave.down.extent != weave.across.extent)
    return std::nullopt;
  if (!axes.empty()) weave.lines = axes[0];
  return weave;
}

// Calls `visit(spread, dealt)` with the offsets of each pixel of some blocks: where it lies when it is not
// woven, and where in a tile that has a row for each pixel of a block.
template <class Visit>
void for_each_pixel(const Weave weave, Index blocks, Visit visit) {
  for (Index y = 0; y < weave.down.extent; ++y) {
    for (Index block = 0; block < blocks; ++block) {
      for (Index x = 0; x < weave.across.extent; ++x)
        visit(y * weave.down.to + block * weave.blocks.to + x * weave.across.to,
              ((y * weave.across.extent + x) * blocks + block) * weave.channels.extent);
    }
  }
}

}  // namespace

// A tile is transposed within the cache, and its pixels are copied whole.
bool copy_if_woven(const std::vector<CopyAxis>& axes, Index bytes, const std::byte* from, std::byte* to,
                   const Context& context) {
  constexpr Index kTileBytes = 16384;
  const Index least_channels = std::max<Index>(4, 16 / bytes);
  std::vector<CopyAxis> joined = joined_axes(axes);
  std::optional<Weave> weave = weave_of(joined);
  const bool unweaves = weave.has_value();
  for (CopyAxis& axis : joined) std::swap(axis.from, axis.to);
  if (!unweaves) weave = weave_of(joined);
  if (!weave || weave->channels.extent < least_channels || weave->block_size() * bytes > 16 * kTileBytes)
    return false;

  const Index pixels = weave->block_pixels();
  const Index at_once =
      std::clamp<Index>(kTileBytes / (weave->block_size() * bytes), 1, weave->blocks.extent);
  const Index tiles = ceil_div(weave->blocks.extent, at_once);
  const Index tile_bytes = at_once * weave->block_size() * bytes;
  context.for_chunks(weave->lines.extent * tiles, ceil_div(8 * kTileBytes, tile_bytes), [&](Range chunk) {
    Scratch<std::byte> room(tile_bytes);
    std::byte* tile = room.data();
    for (Index item = chunk.start; item < chunk.stop; ++item) {
      const Index first = item % tiles * at_once;
      const Index blocks = std::min(at_once, weave->blocks.extent - first);
      const Index length = blocks * weave->channels.extent;
      const Index woven = (item / tiles * weave->lines.from + first * weave->blocks.from) * bytes;
      const Index spread = (item / tiles * weave->lines.to + first * weave->blocks.to) * bytes;
      if (unweaves) simd::transpose_elements(bytes, from + woven, pixels, length, pixels, tile, length);
      with_short_copy(weave->channels.extent * bytes, [&](auto copy) {
        for_each_pixel(*weave, blocks, [=](Index pixel, Index dealt) {
          unweaves ? copy(to + spread + pixel * bytes, tile + dealt * bytes)
                   : copy(tile + dealt * bytes, from + spread + pixel * bytes);
        });
      });
      if (!unweaves) simd::transpose_elements(bytes, tile, length, pixels, length, to + woven, pixels);
    }
  });
  return true;
}

}  // namespace fovea
