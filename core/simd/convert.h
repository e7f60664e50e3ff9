#pragma once

#include "core/base/basics.h"
#include "core/element/dtype.h"

// Conversions between float and the narrow element types, for consecutive elements. Each gives how many it
// has done: none for a type or machine that it has no vector code for, and the rest is the caller's.
namespace fovea::simd {

Index widen_to_floats(DType dtype, const void* from, Index count, float* to);
Index narrow_from_floats(DType dtype, const float* from, Index count, void* to);

Index narrow_from_doubles(DType dtype, const double* from, Index count, void* to);

}  // namespace fovea::simd
