#pragma once

#include <array>
#include <cmath>

#include "core/base/basics.h"

namespace fovea {

/// With w = -ln(1 - x²) below this, erfinv(x) / x is a polynomial in w / 4 - 1.
inline constexpr double kInverseErfCentre = 8;

/// Chebyshev fits, from the highest power down: within 4e-8 for float, and 2e-17 for double.
template <class Real>
inline constexpr std::array<float, 12> kInverseErfTerms = {
    -0.000166104378F, 0.000378370646F, 0.000324894208F, -0.00221278272F, 0.00298816759F, 0.00199043269F,
    -0.015907333F,    0.0304348672F,   -0.0130525068F,  -0.115537207F,   0.913418718F,   1.85877912F};

template <>
inline constexpr std::array<double, 28> kInverseErfTerms<double> = {
    -1.1664467739527502e-9,  -4.5580943617247928e-9, 2.1668700849738541e-8,  2.0823030732243481e-8,
    -1.4629457476139244e-7,  7.1761220591342632e-8,  4.2940887151053978e-7,  -8.6012589708275993e-7,
    1.5124346156822845e-7,   2.4814664294729295e-6,  -5.6247610193994162e-6, 2.8216644094840085e-6,
    1.4787443557506116e-5,   -4.1270160836323551e-5, 3.1269994577346037e-5,  8.7938247327755614e-5,
    -0.00030099834252680104, 0.00030513121715082436, 0.00048498001988995489, -0.0021912918811921638,
    0.0029039611873641022,   0.0019928778493903258,  -0.015887504568259714,  0.030432714016422932,
    -0.013054209120179151,   -0.1155369592294005,    0.91341874135076091,    1.8587791124269735};

/// Newton's method on ln(erfc), which is nearly straight out there.
inline double inverse_erf_in_tail(double x) {
  constexpr double kSlopeAtZero = 1.1283791670955126;
  const double target = std::log(1 - std::abs(x));
  double y = std::sqrt(-target);
  for (int step = 0; step < 6; ++step) {
    const double rest = std::erfc(y);
    y += (std::log(rest) - target) * rest / (kSlopeAtZero * std::exp(-y * y));
  }
  return std::copysign(y, x);
}

/// For x strictly between -1 and 1.
template <class Real>
FOVEA_HD Real inverse_erf(Real x) {
#ifdef __CUDA_ARCH__
  return sizeof(Real) == 4 ? erfinvf(x) : static_cast<Real>(erfinv(double{x}));
#else
  const Real w = -std::log((1 - x) * (1 + x));
  if (w >= kInverseErfCentre) return static_cast<Real>(inverse_erf_in_tail(x));
  Real sum = 0;
  for (const Real term : kInverseErfTerms<Real>) sum = sum * (w / 4 - 1) + term;
  return x * sum;
#endif
}

}  // namespace fovea
