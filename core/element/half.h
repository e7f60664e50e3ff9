#pragma once

#include <cstdint>

namespace fovea {

/// float16, for code that would rather not include Eigen.
float float_from_half_bits(std::uint16_t bits);
std::uint16_t half_bits_from_float(float value);

}  // namespace fovea
