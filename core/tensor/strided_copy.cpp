#include "core/tensor/strided_copy.h"

#include <bit>
#include "core/base/short_copy.h"
#include "core/simd/line_stream.h"
#include "core/simd/stores.h"
#include "core/simd/transpose.h"

namespace fovea {

namespace {

// Some planes of rows, with their strides in bytes.
struct Tile {
  CopyAxis planes, outer, inner;
};

void copy_tile(const Tile& tile, Index bytes, const std::byte* from, std::byte* to) {
  with_short_copy(bytes, [&](auto copy) {
    // Copies of their own, since a store of bytes could be to anything else.
    const auto [planes, rows, columns] = tile;
    for (Index plane = 0; plane < planes.extent; ++plane) {
      const std::byte* source = from + plane * planes.from;
      std::byte* target = to + plane * planes.to;
      for (Index i = 0; i < rows.extent; ++i, source += rows.from, target += rows.to) {
#pragma GCC unroll 4
        for (Index j = 0; j < columns.extent; ++j) copy(target + j * columns.to, source + j * columns.from);
      }
    }
  });
}

void transpose_tile(const Tile& tile, Index bytes, const std::byte* from, std::byte* to) {
  const int shift = std::countr_zero<std::uint64_t>(bytes);
  simd::transpose_elements(bytes, from, tile.inner.from >> shift, tile.inner.extent, tile.outer.extent, to,
                           tile.outer.to >> shift,
                           {tile.planes.extent, tile.planes.from >> shift, tile.planes.to >> shift});
}

// For rows that take every second, third or fourth element.
void pick_tile(const Tile& tile, Index bytes, const std::byte* from, std::byte* to) {
  for (Index i = 0; i < tile.planes.extent; ++i)
    transpose_tile({tile.outer, {}, tile.inner}, bytes, from + i * tile.planes.from, to + i * tile.planes.to);
}

// Goes through the tiles in order, with no division after the first.
class TileWalk {
 public:
  TileWalk(const std::vector<CopyAxis>& axes, Index tile) : axes_(axes), positions_(axes.size()) {
    for (std::size_t i = axes.size(); i-- > 0; tile /= axes[i].extent) move(i, tile % axes[i].extent);
  }

  Index position(std::size_t axis) const { return positions_[axis]; }

  Index from() const { return from_; }
  Index to() const { return to_; }
  void advance() {
    for (std::size_t i = axes_.size(); i-- > 0; move(i, -positions_[i])) {
      if (positions_[i] + 1 < axes_[i].extent) return move(i, 1);
    }
  }

 private:
  void move(std::size_t axis, Index steps) {
    positions_[axis] += steps;
    from_ += steps * axes_[axis].from;
    to_ += steps * axes_[axis].to;
  }

  const std::vector<CopyAxis>& axes_;
  std::vector<Index> positions_;
  Index from_ = 0;
  Index to_ = 0;
};

// For one plane, whose rows follow on from each other in a large target.
void stream_tile(const Tile& tile, Index bytes, const std::byte* from, std::byte* to) {
  const CopyAxis outer = tile.outer;
  const CopyAxis inner = tile.inner;
  const Index at_once = simd::LineStream::kRoomBytes / outer.to;
  simd::LineStream stream(to);
  for (Index done = 0; done < outer.extent; done += at_once, from += at_once * outer.from) {
    const Index rows = std::min(at_once, outer.extent - done);
    for (Index j = 0; j < inner.extent; ++j) {
      for (Index line = 0; line < rows * bytes; line += 64)
        __builtin_prefetch(from + j * inner.from + outer.extent * bytes + line, 0, 2);
    }
    transpose_tile({{}, {rows, outer.from, outer.to}, inner}, bytes, from, stream.room());
    stream.advance(rows * outer.to, from);
  }
}

}  // namespace

std::vector<CopyAxis> joined_axes(const std::vector<CopyAxis>& axes) {
  std::vector<CopyAxis> joined;
  for (const CopyAxis& axis : axes) {
    if (axis.extent == 1) continue;
    if (!joined.empty() && joined.back().from == axis.extent * axis.from &&
        joined.back().to == axis.extent * axis.to) {
      joined.back() = {joined.back().extent * axis.extent, axis.from, axis.to};
    } else {
      joined.push_back(axis);
    }
  }
  return joined;
}

// Two axes make a plane, which is cut or stacked into tiles, and the others count those.
void copy_strided(const std::vector<CopyAxis>& axes, Index bytes, const std::byte* from, std::byte* to,
                  const Context& context) {
  constexpr Index kChunkBytes = Index{1} << 17;
  if (std::ranges::count(axes, 0, &CopyAxis::extent) > 0) return;
  std::vector<CopyAxis> rest = joined_axes(axes);
  for (CopyAxis& axis : rest) axis = {axis.extent, axis.from * bytes, axis.to * bytes};
  const auto take = [&](auto place) {
    const CopyAxis taken = *place;
    rest.erase(place);
    return taken;
  };
  const auto take_last = [&] { return rest.empty() ? CopyAxis() : take(rest.end() - 1); };
  if (!rest.empty() && rest.back().from == bytes && rest.back().to == bytes &&
      rest.back().extent * bytes <= kChunkBytes)
    bytes *= take_last().extent;
  const CopyAxis inner = take_last();
  const auto adjacent = std::ranges::find(rest, bytes, &CopyAxis::from);
  // Whether a plane that is not tiny has its rows adjacent in the source.
  const bool is_across = adjacent != rest.end() && adjacent->extent * inner.extent >= 64;
  // The vectors need elements that are aligned to their size.
  const bool suits_vectors =
      inner.to == bytes && bytes <= 8 && std::has_single_bit<std::uint64_t>(bytes) &&
      (inner.from | reinterpret_cast<std::intptr_t>(from)) % bytes == 0 &&
      std::ranges::all_of(rest, [&](const CopyAxis& axis) { return (axis.from | axis.to) % bytes == 0; });
  const CopyAxis outer = is_across ? take(adjacent) : take_last();
  const bool is_run = inner.from == bytes && inner.to == bytes;
  // Small planes would cost more to set up than to copy, so a tile has several, along an axis that is not
  // short.
  const bool are_small = inner.extent * outer.extent * bytes <= 2048 && !rest.empty();
  const bool skips_last = rest.size() > 1 && rest.back().extent < std::min<Index>(16, rest.end()[-2].extent);
  const CopyAxis stack = are_small ? take(rest.end() - (skips_last ? 2 : 1)) : CopyAxis();
  Index planes = 1;
  for (const CopyAxis& axis : rest) planes *= axis.extent;
  const bool streams = !are_small && inner.extent <= 8 && outer.to == inner.extent * bytes &&
                       simd::stores_for(planes * outer.extent * outer.to) == simd::Stores::streamed;
  const bool picks = inner.extent >= 64 && Range{2 * bytes, 5 * bytes}.contains(inner.from);
  auto copy = copy_tile;
  if (suits_vectors && picks) copy = pick_tile;
  if (suits_vectors && is_across) copy = streams ? stream_tile : transpose_tile;

  // Where rows and columns change places, a tile is near to square, so that whole lines are read and written.
  const Index room = std::max<Index>(1, kChunkBytes / 2 / bytes);
  const Index least_height = outer.from == bytes ? std::min({outer.extent, room, Index{128}}) : 1;
  const Index width = ceil_div(inner.extent, ceil_div(inner.extent, room / least_height));
  const Index height = ceil_div(outer.extent, ceil_div(outer.extent, room / width));
  const Index depth =
      ceil_div(stack.extent, ceil_div(stack.extent, std::max<Index>(1, room / (width * height))));
  rest.insert(rest.end(), {{ceil_div(stack.extent, depth), depth * stack.from, depth * stack.to},
                           {ceil_div(outer.extent, height), height * outer.from, height * outer.to},
                           {ceil_div(inner.extent, width), width * inner.from, width * inner.to}});
  Index tiles = 1;
  for (const CopyAxis& axis : rest) tiles *= axis.extent;
  context.for_chunks(
      tiles, std::max<Index>(1, kChunkBytes / (depth * width * height * bytes)), [&](Range chunk) {
        TileWalk walk(rest, chunk.start);
        const auto part_of = [&](const CopyAxis& axis, Index length, std::size_t from_last) {
          return CopyAxis{std::min(length, axis.extent - walk.position(rest.size() - from_last) * length),
                          axis.from, axis.to};
        };
        for (Index item = chunk.start; item < chunk.stop; ++item, walk.advance()) {
          const CopyAxis row = part_of(inner, width, 1);
          copy({part_of(stack, depth, 3), part_of(outer, height, 2), is_run ? CopyAxis() : row},
               is_run ? row.extent * bytes : bytes, from + walk.from(), to + walk.to());
        }
      });
}

}  // namespace fovea
