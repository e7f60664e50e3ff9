#pragma once

#include "core/base/basics.h"

namespace fovea::simd {

inline constexpr Index kLineFloats = 16;

/// A quarter of this many floats, rounded down to whole cache lines.
constexpr Index quarter_in_lines(Index count) { return count / (4 * kLineFloats) * kLineFloats; }

/// Streamed stores go past the cache, which saves reading each line before it is overwritten.
enum class Stores { cached, streamed };

/// An output this large would have left the cache before anything reads it.
inline Stores stores_for(Index output_bytes) {
  return output_bytes >= Index{32} << 20 ? Stores::streamed : Stores::cached;
}

}  // namespace fovea::simd
