#pragma once

#include "core/io/reading.h"

// Text is read as float64, unless that would round an integer in it.
namespace fovea {

struct RoundedInteger {
  Index position = 0;  ///< In the tensor.
  Index line = 0;      ///< 0 for text that has no lines.
  std::string digits;  ///< With their sign.
};

/// The digits of a number that is written as an integer, if `value` is not exactly that.
std::optional<std::string> digits_if_rounded(double value, std::string_view text);

/// The float64 `values` as int64 or uint64 with these integers put right. Throws Doubt where neither holds
/// them all.
Tensor with_exact_integers(const Tensor& values, const std::vector<RoundedInteger>& rounded, ReadLog& log);

}  // namespace fovea
