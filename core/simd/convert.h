#pragma once

#include "core/base/basics.h"
#include "core/element/dtype.h"

// Conversions between float or double and the element types, for consecutive elements. Each gives false, and
// does nothing, for a type that it has no vector code for.
namespace fovea::simd {

template <class Real>
bool widen(DType dtype, const void* from, Index count, Real* to);

/// A double reaches a 16-bit float by way of float.
template <class Real>
bool narrow(DType dtype, const Real* from, Index count, void* to);

}  // namespace fovea::simd
