#pragma once

#include "core/base/philox.h"

namespace fovea {

enum class Distribution { uniform, normal, truncated_normal };

/// The kPerBlock<Real> consecutive values of a fill that make up `group`. `half` asks for float16's uniforms.
template <class Real>
FOVEA_HD void draw_group(Distribution distribution, const Stream& stream, Index group, bool half, Real* out) {
  if (distribution == Distribution::truncated_normal) return truncated_group(stream, group, out);
  const Block block = stream_block(stream, group);
  for (int slot = 0; slot < kPerBlock<Real>; slot += 2) {
    if (distribution == Distribution::normal) {
      const auto pair = normal_pair_in<Real>(block, slot).both();
      out[slot] = pair[0];
      out[slot + 1] = pair[1];
    } else {
      for (int i = slot; i < slot + 2; ++i)
        out[i] = half ? uniform_half(block.v[i]) : uniform_in<Real>(block, i);
    }
  }
}

}  // namespace fovea
