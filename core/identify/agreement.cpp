#include "core/identify/agreement.h"

#include <cmath>

namespace fovea {
namespace {

struct ErrorSums {
  // Wider than double, so that no square overflows.
  long double error = 0;
  long double norm = 0;
  Index not_finite = 0;
};

ErrorSums error_sums(const Tensor& a, const Tensor& b, Range chunk) {
  // Each type masks with its own least value.
  constexpr double kMask = -60000;
  const ChunkErrors errors(a, b, chunk);
  const auto sums_in = [&](auto zero) {
    decltype(zero) error = 0;
    decltype(zero) norm = 0;
    Index not_finite = 0;
    for (Index i = 0; i < chunk.size(); ++i) {
      const bool is_masked = errors.got[i] < kMask && errors.want[i] < kMask &&
                             (errors.want[i] < -1e30 || errors.absolute[i] >= -errors.want[i] / 2);
      if (is_masked) continue;
      not_finite += std::isfinite(errors.absolute[i]) ? 0 : 1;
      if (!std::isfinite(errors.absolute[i]) || !std::isfinite(errors.want[i])) continue;
      error += (zero + errors.absolute[i]) * errors.absolute[i];
      norm += (zero + errors.want[i]) * errors.want[i];
    }
    return ErrorSums{error, norm, not_finite};
  };
  const ErrorSums quick = sums_in(0.0);
  return std::isfinite(quick.error + quick.norm) && quick.norm > 1e-280 ? quick : sums_in(0.0L);
}

}  // namespace

Agreement agreement_of(const Tensor& a, const Tensor& b, Tolerance tolerance, const Context& context) {
  Agreement agreement{{a, axis_orders(a.dims(), a.dims())[0]}};
  if (a.dims() == b.dims()) agreement.difference = compare(a, b, tolerance, context);
  // What agrees as it is, or does in most elements, is never reordered.
  if (a.dims() != b.dims() || 2 * agreement.difference.mismatches > b.size())
    agreement.a = aligned_with(a, b, context);
  if (!agreement.a.tensor) return agreement;
  if (agreement.a.tensor != a) agreement.difference = compare(agreement.a.tensor, b, tolerance, context);
  if (agreement.difference.max_abs_error == 0) return agreement;
  std::vector<ErrorSums> parts(ceil_div(b.size(), kChunkElements));
  context.for_chunks(b.size(), kChunkElements, [&](Range chunk) {
    parts[chunk.start / kChunkElements] = error_sums(agreement.a.tensor, b, chunk);
  });
  ErrorSums all;
  for (const ErrorSums& part : parts)
    all = {all.error + part.error, all.norm + part.norm, all.not_finite + part.not_finite};
  agreement.relative_error = all.error == 0 ? 0 : static_cast<double>(std::sqrt(all.error / all.norm));
  agreement.not_finite = all.not_finite;
  return agreement;
}

}  // namespace fovea
