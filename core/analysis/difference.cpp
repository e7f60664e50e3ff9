#include "core/analysis/difference.h"

#include <cmath>
#include <cstring>

#include "core/tensor/values.h"

namespace fovea {
namespace {

bool is_wide_integer(DType dtype) { return dtype == DType::int64 || dtype == DType::uint64; }

// long double holds every 64-bit integer.
long double exact_value(const Tensor& tensor, Index flat) {
  return std::visit([](auto value) { return static_cast<long double>(value); }, tensor.flat_at(flat).value());
}

struct Tally {
  Difference difference;
  double worst_error = -1;

  void offer(Index flat, double error, Index mismatches) {
    const bool first_mismatch = mismatches > 0 && difference.mismatches == 0;
    if (first_mismatch || (error > worst_error && (mismatches > 0 || difference.mismatches == 0))) {
      difference.worst = flat;
      worst_error = error;
    }
    difference.mismatches += mismatches;
  }
};

}  // namespace

Difference compare(const Tensor& got, const Tensor& want, Tolerance tolerance, const Context& context) {
  const bool wide = is_wide_integer(got.dtype()) || is_wide_integer(want.dtype());
  std::vector<Tally> tallies(ceil_div(got.size(), kChunkElements));
  context.for_chunks(got.size(), kChunkElements, [&](Range chunk) {
    Tally& tally = tallies[chunk.start / kChunkElements];
    tally.offer(chunk.start, 0, 0);
    if (got.dtype() == want.dtype() && std::memcmp(got.bytes(chunk.start), want.bytes(chunk.start),
                                                   chunk.size() * size_of(got.dtype())) == 0)
      return;
    std::vector<double> a(chunk.size());
    std::vector<double> b(chunk.size());
    read_values(got, {chunk.start, chunk.size()}, a.data());
    read_values(want, {chunk.start, chunk.size()}, b.data());
    for (Index i = 0; i < chunk.size(); ++i) {
      const Index flat = chunk.start + i;
      const bool finite = std::isfinite(a[i]) && std::isfinite(b[i]);
      if (!finite && (a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i])))) continue;
      double error = std::numeric_limits<double>::infinity();
      if (finite)
        error = std::abs(wide ? static_cast<double>(exact_value(got, flat) - exact_value(want, flat))
                              : a[i] - b[i]);
      tally.offer(flat, error, finite && error <= tolerance.atol + tolerance.rtol * std::abs(b[i]) ? 0 : 1);
      tally.difference.max_abs_error = std::max(tally.difference.max_abs_error, error);
    }
  });
  Tally total;
  for (const Tally& tally : tallies) {
    total.offer(tally.difference.worst, tally.worst_error, tally.difference.mismatches);
    total.difference.max_abs_error = std::max(total.difference.max_abs_error, tally.difference.max_abs_error);
  }
  return total.difference;
}

}  // namespace fovea
