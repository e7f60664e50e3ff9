#include "core/tensor/strided_copy.h"

#include <bit>
#include "core/base/short_copy.h"
#include "core/simd/line_stream.h"
#include "core/simd/stores.h"
#include "core/simd/transpose.h"

namespace fovea {

namespace {

void copy_plane(CopyAxis outer, CopyAxis inner, Index bytes, const std::byte* from, std::byte* to) {
  with_short_copy(bytes, [=](auto copy) {
    // Copies of their own, since a store of bytes could be to anything else.
    const CopyAxis rows = outer;
    const CopyAxis columns = inner;
    const std::byte* source = from;
    std::byte* target = to;
    for (Index i = 0; i < rows.extent; ++i, source += rows.from, target += rows.to) {
#pragma GCC unroll 4
      for (Index j = 0; j < columns.extent; ++j) copy(target + j * columns.to, source + j * columns.from);
    }
  });
}

// Strides are in bytes here.
void transpose_plane(CopyAxis outer, CopyAxis inner, Index bytes, const std::byte* from, std::byte* to) {
  simd::transpose_elements(bytes, from, inner.from / bytes, inner.extent, outer.extent, to, outer.to / bytes);
}

// For rows that take every second, third or fourth element.
void pick_plane(CopyAxis outer, CopyAxis inner, Index bytes, const std::byte* from, std::byte* to) {
  for (Index i = 0; i < outer.extent; ++i)
    transpose_plane({}, inner, bytes, from + i * outer.from, to + i * outer.to);
}

// Goes through the planes in order, with no division after the first.
class PlaneWalk {
 public:
  PlaneWalk(const std::vector<CopyAxis>& axes, Index plane) : axes_(axes), positions_(axes.size()) {
    for (std::size_t i = axes.size(); i-- > 0; plane /= axes[i].extent) move(i, plane % axes[i].extent);
  }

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

// For rows that follow on from each other in a large target.
void stream_plane(CopyAxis outer, CopyAxis inner, Index bytes, const std::byte* from, std::byte* to) {
  const Index at_once = simd::LineStream::kRoomBytes / outer.to;
  simd::LineStream stream(to);
  for (Index done = 0; done < outer.extent; done += at_once, from += at_once * outer.from) {
    const Index rows = std::min(at_once, outer.extent - done);
    for (Index j = 0; j < inner.extent; ++j) {
      for (Index line = 0; line < rows * bytes; line += 64)
        __builtin_prefetch(from + j * inner.from + outer.extent * bytes + line, 0, 2);
    }
    transpose_plane({rows, outer.from, outer.to}, inner, bytes, from, stream.room());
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

// Two axes make a plane, which is cut into tiles, and the others count planes.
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
  Index planes = 1;
  for (const CopyAxis& axis : rest) planes *= axis.extent;
  const bool streams = inner.extent <= 8 && outer.to == inner.extent * bytes &&
                       simd::stores_for(planes * outer.extent * outer.to) == simd::Stores::streamed;
  const bool picks = inner.extent >= 64 && Range{2 * bytes, 5 * bytes}.contains(inner.from);
  auto copy = copy_plane;
  if (suits_vectors && picks) copy = pick_plane;
  if (suits_vectors && is_across) copy = streams ? stream_plane : transpose_plane;

  // Where rows and columns change places, a tile is near to square, so that whole lines are read and written.
  const Index room = std::max<Index>(1, kChunkBytes / 2 / bytes);
  const Index least_height = outer.from == bytes ? std::min({outer.extent, room, Index{128}}) : 1;
  const Index width = ceil_div(inner.extent, ceil_div(inner.extent, room / least_height));
  const Index height = ceil_div(outer.extent, ceil_div(outer.extent, room / width));
  const Index across = ceil_div(inner.extent, width);
  const Index tiles = across * ceil_div(outer.extent, height);
  context.for_chunks(
      planes * tiles, std::max<Index>(1, kChunkBytes / (width * height * bytes)), [&](Range chunk) {
        PlaneWalk plane(rest, chunk.start / tiles);
        Index top = chunk.start % tiles / across * height;
        Index left = chunk.start % tiles % across * width;
        for (Index item = chunk.start; item < chunk.stop; ++item) {
          const std::byte* source = from + plane.from() + top * outer.from + left * inner.from;
          std::byte* target = to + plane.to() + top * outer.to + left * inner.to;
          const Index count = std::min(width, inner.extent - left);
          copy({std::min(height, outer.extent - top), outer.from, outer.to},
               {is_run ? 1 : count, inner.from, inner.to}, is_run ? count * bytes : bytes, source, target);
          left = left + width < inner.extent ? left + width : 0;
          if (left == 0) top = top + height < outer.extent ? top + height : 0;
          if (left == 0 && top == 0) plane.advance();
        }
      });
}

}  // namespace fovea
