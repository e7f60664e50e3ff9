#include "core/element/tolerance.h"

namespace fovea {

Tolerance scaled_tolerance(Tolerance given, DType result) {
  if (!is_floating(result) || (given.rtol == 0 && given.atol == 0)) return {};
  // Two float32 results that differ at all can round to neighbouring 16-bit values.
  if (result == DType::float16) return {given.rtol + 0x1p-10, given.atol + 0x1p-24};
  if (result == DType::bfloat16) return {given.rtol + 0x1p-7, given.atol};
  if (result == DType::float64) return {given.rtol * 1e-7, given.atol * 1e-7};
  return given;
}

}  // namespace fovea
