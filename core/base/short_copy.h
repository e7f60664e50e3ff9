#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include "core/base/basics.h"

namespace fovea {

/// Copies a run of bytes by one move of a size known at compile time, or by two that overlap. With a `Move`
/// of 0 it takes any size.
template <Index Move, bool IsExact = false>
struct ShortCopy {
  Index given_bytes;

  Index bytes() const { return IsExact ? Move : given_bytes; }
  void operator()(std::byte* to, const std::byte* from) const {
    std::memcpy(to, from, Move > 0 ? Move : given_bytes);
    if constexpr (Move > 0 && !IsExact) std::memcpy(to + given_bytes - Move, from + given_bytes - Move, Move);
  }
};

/// Calls `work(copy)` with the ShortCopy for runs of so many bytes, for which a call of memcpy would cost
/// more than its moves.
template <Index Move = 1, class Work>
void with_short_copy(Index bytes, const Work& work) {
  if constexpr (Move > 64) {
    work(ShortCopy<0>{bytes});
  } else {
    if (bytes == Move) return work(ShortCopy<Move, true>{bytes});
    if (Move > 1 && bytes > Move && bytes < 2 * Move) return work(ShortCopy<Move, Move == 1>{bytes});
    with_short_copy<2 * Move>(bytes, work);
  }
}

/// Lays the runs that begin at `starts` end to end, or with `Scatter` does the reverse.
template <bool Scatter = false>
void copy_runs(const std::byte* in, std::byte* out, std::span<const Index> starts, Index run_bytes) {
  with_short_copy(run_bytes, [=](auto copy) {
    // Copies of their own, since a store of bytes could be to anything else.
    const std::byte* from = in;
    std::byte* to = out;
    Index packed = 0;
#pragma GCC unroll 8
    for (const Index start : starts) {
      copy(to + (Scatter ? start : packed), from + (Scatter ? packed : start));
      packed += copy.bytes();
    }
  });
}

}  // namespace fovea
