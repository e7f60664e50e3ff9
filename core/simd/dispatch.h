#pragma once

/// For a `kernel<Real>` that each instruction set has: this goes beside it, and names its two instances.
#define FOVEA_INSTANCES(kernel)                   \
  constexpr auto& kernel##_float = kernel<float>; \
  constexpr auto& kernel##_double = kernel<double>;

/// And this goes where `HWY_EXPORT` would. It defines `kernel<Real>()`, which gives the best for this
/// machine.
#define FOVEA_EXPORT_INSTANCES(kernel)               \
  HWY_EXPORT(kernel##_float);                        \
  HWY_EXPORT(kernel##_double);                       \
  template <class Real>                              \
  auto kernel() {                                    \
    if constexpr (sizeof(Real) == sizeof(float)) {   \
      return &HWY_DYNAMIC_DISPATCH(kernel##_float);  \
    } else {                                         \
      return &HWY_DYNAMIC_DISPATCH(kernel##_double); \
    }                                                \
  }
