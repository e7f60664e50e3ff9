#pragma once

#include <optional>
#include <vector>

#include "core/tensor/index_map.h"

// Host code that cuts a rearrangement into tiles which are contiguous where they are read and written.
namespace fovea::gpu {

/// An axis has up to two digits at rank 8, and three only at rank 4.
inline constexpr int kMostDigits = 2 * kMaxRank;

/// One digit of a position, with what it adds on each side.
struct Digit {
  Index extent;
  Index in_stride;
  Index out_stride;
  Index slot_stride = 0;  ///< Within a tile that is held in the order of reading.
};

/// Strides count units of `unit_bytes`, which may span several elements.
struct Transposition {
  std::vector<Digit> digits;
  Index unit_bytes = 1;
  Index in_base = 0;
  Index out_base = 0;
};

/// Nothing when an axis does not end with a whole period, as in a lossy resample.
std::optional<Transposition> transposition_of(const IndexMap& map, Index element_bytes);

Transposition inverted(Transposition transposition);

/// Every list has its fastest digit first.
struct TilePlan {
  std::vector<Digit> reads;
  std::vector<Digit> writes;
  std::vector<Digit> tiles;
  Index volume = 1;
  Index in_base = 0;
  Index out_base = 0;
  bool packs_reads = false;  ///< Whether 16 aligned bytes can go at once.
  bool packs_writes = false;
};

/// Units in a tile.
constexpr Index tile_capacity(Index unit_bytes) { return unit_bytes == 1 ? 4096 : 8192 / unit_bytes; }

/// Plans that cover each unit once; what whole tiles leave over gets plans of its own.
std::vector<TilePlan> plan_tiles(const Transposition& transposition);

}  // namespace fovea::gpu
