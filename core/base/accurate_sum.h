#pragma once

#include <cmath>

#include "core/base/basics.h"

namespace fovea {

/// A float64 sum whose error does not grow with its length (Neumaier's compensation).
class AccurateSum {
 public:
  FOVEA_HD void add(double term) {
    const double next = sum_ + term;
    lost_ += std::abs(sum_) >= std::abs(term) ? (sum_ - next) + term : (term - next) + sum_;
    sum_ = next;
  }

  FOVEA_HD double value() const { return std::isfinite(sum_) ? sum_ + lost_ : sum_; }

 private:
  double sum_ = 0;
  double lost_ = 0;
};

}  // namespace fovea
