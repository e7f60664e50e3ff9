#pragma once

#include "core/base/scratch.h"
#include "core/sampling/separable.h"

// How vectors go through the two passes. A lane is int32 for fixed arithmetic, and otherwise float or double.
namespace fovea::simd {

/// What the instruction set in use offers.
struct Vectors {
  Index bytes = 0;          ///< Of one; 0 where it has a single lane.
  bool sums_pairs = false;  ///< Of int16, in one instruction.
  bool sums_quads = false;  ///< Of bytes, and picks any byte of two vectors.
};

/// An axis's taps, as the loops read them.
template <class Lane>
struct LaneTaps {
  std::vector<Lane> weights;
  Dims sources;
  Dims starts;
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

/// Runs of output pixels that fill a vector, and whose taps a shuffle can pick from a span of two vectors.
/// Real taps go one at a time, and all lie in the span. Whole ones go four at a time, each weight as two or
/// three signed bytes, and the span moves on with them.
template <class Lane>
struct SpanTaps {
  struct Step {
    std::int32_t source;  ///< From the first element that the strip reads,
    std::int32_t target;  ///< and that it writes.
  };
  Index rounds = 0;
  int digits = 1;
  Index widest_step = 0;  ///< In pixels, from the first tap of one output to that of another.
  std::vector<Step> steps;
  Scratch<std::conditional_t<sizeof(Lane) == 8, std::int64_t, std::int32_t>> picks;  ///< A vector a step.
  Scratch<Lane> weights;  ///< A vector for each step, round and digit.
};

/// Some output columns, and the elements of an input row that they read.
struct ColumnBlock {
  Range columns;
  Range read;
};

/// Columns that are turned at once have about so many elements, and stay in the first cache.
inline constexpr Index kTurnedElements = 128;
/// A row of up to so many elements costs more to set up than to sum.
inline constexpr Index kLongestShortRow = 64;
/// Rows that share the loads of their weights.
inline constexpr Index kRowsTogether = 4;

enum class AcrossWay {
  by_pixel,  ///< A vector runs along the channels.
  turned,    ///< As many rows as there are lanes are turned on their side, and whole columns are summed.
  windows,
  spans,
};

/// A part of each row that is narrow enough for the cache, with the tables of its way.
template <class Lane>
struct Strip : ColumnBlock {
  std::vector<ColumnBlock> blocks;
  std::vector<std::int32_t> window_starts;
  SpanTaps<Lane> spans;
};

template <class Lane>
struct Passes {
  const Separable& plan;
  const Tensor& in;
  TensorBuilder& out;
  AcrossWay way = AcrossWay::turned;
  Index group = 1;  ///< The rows that the pass across takes at once.
  Index room = 0;   ///< The elements that it may read past a strip.
  /// Real sums may go down first, which spares the harder pass the rows that an image loses.
  bool goes_down_first = false;
  /// For bytes that are summed in float32: a sum this near a tie is worked out again in float64.
  float doubt = 0;
  std::vector<Strip<Lane>> strips;
  LaneTaps<Lane> across;  ///< The sources count elements of a row.
  /// A line is a row of `rows_read`, or else four of them as the bytes of each lane. A tap then has
  /// `down_digits` weights.
  Index rows_a_line = 1;
  int down_digits = 1;
  LaneTaps<Lane> down;  ///< The sources count lines.
  Dims rows_read;
  Index lines_held = 0;  ///< How far back from the last line read so far an output row can reach.
  PairTaps pairs;        ///< For turned rows in fixed point.
  WindowTaps windows;
};

template <class Lane>
Passes<Lane> plan_passes(const Separable& plan, const Tensor& in, TensorBuilder& out, Vectors vectors,
                         const Context& context);

}  // namespace fovea::simd
