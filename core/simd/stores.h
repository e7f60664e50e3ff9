#pragma once

#include "core/base/basics.h"

namespace fovea::simd {

/// Streamed stores go past the cache, which saves reading each line before it is overwritten.
enum class Stores { cached, streamed };

/// An output this large would have left the cache before anything reads it.
inline Stores stores_for(Index output_bytes) {
  return output_bytes >= Index{32} << 20 ? Stores::streamed : Stores::cached;
}

}  // namespace fovea::simd
