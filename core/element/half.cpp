#include "core/element/half.h"

#include <Eigen/Core>

namespace fovea {

float float_from_half_bits(std::uint16_t bits) { return Eigen::numext::bit_cast<Eigen::half>(bits); }

std::uint16_t half_bits_from_float(float value) {
  return Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(value));
}

}  // namespace fovea
