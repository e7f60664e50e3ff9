#pragma once

#include "core/sampling/passes.h"

namespace fovea::simd {

Vectors vectors_in_use();

/// A part of the output. Its rows count through all planes.
struct PassTile {
  Range rows;
  Range strips;
};

/// False if it gave up, since too many sums were in doubt.
bool run_passes(const Passes<std::int32_t>& passes, PassTile tile);
bool run_passes(const Passes<float>& passes, PassTile tile);
bool run_passes(const Passes<double>& passes, PassTile tile);

}  // namespace fovea::simd
