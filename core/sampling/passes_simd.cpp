#include "core/sampling/passes_simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sampling/passes_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/sampling/across_first-inl.h"
#include "core/sampling/down_first-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Lane>
bool run_tile(const Passes<Lane>& passes, PassTile tile) {
  const Strip<Lane>& strip = passes.strips[tile.strips.start];
  if constexpr (std::is_floating_point_v<Lane>) {
    if (passes.goes_down_first) return DownFirst<Lane>(passes, tile.strips).run(tile.rows);
    if (passes.in.dtype() != DType::uint8) return AcrossFirst<Lane, Lane>(passes, strip).run(tile.rows);
  }
  return AcrossFirst<Lane, std::uint8_t>(passes, strip).run(tile.rows);
}

Vectors vectors_kernel() { return {kLanes > 1 ? Index{sizeof(Floats)} : 0, kSumsPairs, sums_quads()}; }
bool run_fixed_tile(const Passes<std::int32_t>& passes, PassTile tile) { return run_tile(passes, tile); }
bool run_float_tile(const Passes<float>& passes, PassTile tile) { return run_tile(passes, tile); }
bool run_double_tile(const Passes<double>& passes, PassTile tile) { return run_tile(passes, tile); }

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(vectors_kernel);
HWY_EXPORT(run_fixed_tile);
HWY_EXPORT(run_float_tile);
HWY_EXPORT(run_double_tile);

Vectors vectors_in_use() { return HWY_DYNAMIC_DISPATCH(vectors_kernel)(); }

bool run_passes(const Passes<std::int32_t>& passes, PassTile tile) {
  return HWY_DYNAMIC_DISPATCH(run_fixed_tile)(passes, tile);
}
bool run_passes(const Passes<float>& passes, PassTile tile) {
  return HWY_DYNAMIC_DISPATCH(run_float_tile)(passes, tile);
}
bool run_passes(const Passes<double>& passes, PassTile tile) {
  return HWY_DYNAMIC_DISPATCH(run_double_tile)(passes, tile);
}

}  // namespace fovea::simd
#endif
