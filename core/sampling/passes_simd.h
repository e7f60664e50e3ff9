#pragma once

#include "core/sampling/separable.h"

// The two passes with vectors. A lane is int32 for fixed arithmetic, and otherwise float or double.
namespace fovea::simd {

/// An axis's taps, as the loops read them.
template <class Lane>
struct LaneTaps {
  std::vector<Lane> weights;
  Dims sources;
  const Index* starts = nullptr;
};

/// Whole weights for pairs of neighbours that start at an even pixel, as two int16 in each entry.
struct PairTaps {
  static constexpr int kLowBits = 8;
  Dims first_pairs;
  Dims starts = {0};
  std::vector<std::int32_t> low;
  std::vector<std::int32_t> high;  ///< Empty if the weights fit in `low` alone.
};

/// The same weights for each element of an output row, where every four elements find a pair of taps within
/// sixteen bytes of the input. Each array has `stride` entries a pair, and `starts` a quarter of that.
struct WindowTaps {
  Index pairs = 0;  ///< 0 where the taps lie too far apart.
  Index stride = 0;
  std::vector<std::int32_t> starts;
  std::vector<std::uint32_t> picks;  ///< The two positions in the window, as a byte shuffle widens them.
  std::vector<std::int32_t> low;
  std::vector<std::int32_t> high;
};

template <class Lane>
struct Passes {
  const Separable& plan;
  const Tensor& in;
  TensorBuilder& out;
  LaneTaps<Lane> across;  ///< The sources count elements of a row.
  LaneTaps<Lane> down;    ///< The sources are positions in `rows_read`.
  Dims rows_read;
  Index rows_held = 0;  ///< How far back from the last row read so far an output row can reach.
  PairTaps pairs;       ///< For the first pass in fixed point, unless `windows` serve.
  WindowTaps windows;
};

/// A part of the output. Its rows count through all planes.
struct PassTile {
  Range rows;
  Range columns;
};

void run_passes(const Passes<std::int32_t>& passes, PassTile tile);
void run_passes(const Passes<float>& passes, PassTile tile);
void run_passes(const Passes<double>& passes, PassTile tile);

}  // namespace fovea::simd
