#include "core/analysis/error_map.h"

#include <cmath>

#include "core/tensor/values.h"

namespace fovea {
namespace {

struct Precision {
  int fraction_bits;
  int least_exponent;

  // The count of this type's values from 0 up to `value`, which need not be one of them.
  long double ordinal(double value) const {
    const int exponent = std::max(value == 0 ? least_exponent : std::ilogb(value), least_exponent);
    const long double steps = std::ldexp(
        static_cast<long double>(exponent - least_exponent) + std::ldexp(std::abs(value), -exponent),
        fraction_bits);
    return value < 0 ? -steps : steps;
  }
};

std::optional<Precision> narrower_precision(DType a, DType b) {
  for (const auto& [dtype, precision] :
       {std::pair(DType::bfloat16, Precision{7, -126}), std::pair(DType::float16, Precision{10, -14}),
        std::pair(DType::float32, Precision{23, -126}), std::pair(DType::float64, Precision{52, -1022})}) {
    if (a == dtype || b == dtype) return precision;
  }
  return std::nullopt;
}

}  // namespace

Tensor error_map(const Tensor& got, const Tensor& want, Metric metric, const Context& context) {
  const bool wide = got.dtype() == DType::float64 || want.dtype() == DType::float64;
  TensorBuilder map({wide ? DType::float64 : DType::float32, got.spec().shape}, "the error map");
  const std::optional<Precision> precision = narrower_precision(got.dtype(), want.dtype());
  context.for_chunks(got.size(), kChunkElements, [&](Range chunk) {
    ChunkErrors errors(got, want, chunk);
    for (Index i = 0; i < chunk.size(); ++i) {
      double& error = errors.absolute[i];
      if (error == 0 || !std::isfinite(error)) continue;
      if (metric == Metric::relative) error /= std::abs(errors.want[i]);
      if (metric == Metric::ulp && precision)
        error = static_cast<double>(
            std::abs(precision->ordinal(errors.got[i]) - precision->ordinal(errors.want[i])));
    }
    write_values(map, {chunk.start, chunk.size()}, errors.absolute.data());
  });
  return map.finish();
}

Dims find_mismatches(const Tensor& got, const Tensor& want, Tolerance tolerance, Index first, Index most,
                     const Context& context) {
  Dims found;
  for (; first < got.size() && std::ssize(found) < most; first += kChunkElements) {
    context.check();
    const Range chunk = Range{first, first + kChunkElements}.cut_to(got.size());
    if (are_identical(got, want, chunk)) continue;
    const ChunkErrors errors(got, want, chunk);
    for (Index i = 0; i < chunk.size() && std::ssize(found) < most; ++i) {
      if (errors.mismatches(i, tolerance)) found.push_back(first + i);
    }
  }
  return found;
}

}  // namespace fovea
