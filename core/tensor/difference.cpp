#include "core/tensor/difference.h"

#include <fmt/core.h>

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

bool are_identical(const Tensor& got, const Tensor& want, Range chunk) {
  return got.dtype() == want.dtype() && std::memcmp(got.bytes(chunk.start), want.bytes(chunk.start),
                                                    chunk.size() * size_of(got.dtype())) == 0;
}

ChunkErrors::ChunkErrors(const Tensor& a, const Tensor& b, Range chunk)
    : got(chunk.size()), want(chunk.size()), absolute(chunk.size()) {
  const bool wide = is_wide_integer(a.dtype()) || is_wide_integer(b.dtype());
  read_values(a, {chunk.start, chunk.size()}, got.data());
  read_values(b, {chunk.start, chunk.size()}, want.data());
  for (Index i = 0; i < chunk.size(); ++i) {
    const bool alike =
        (std::isinf(got[i]) && got[i] == want[i]) || (std::isnan(got[i]) && std::isnan(want[i]));
    const double gap =
        wide ? static_cast<double>(exact_value(a, chunk.start + i) - exact_value(b, chunk.start + i))
             : got[i] - want[i];
    absolute[i] = alike ? 0 : std::abs(gap);
  }
}

Difference compare(const Tensor& got, const Tensor& want, Tolerance tolerance, const Context& context) {
  std::vector<Tally> tallies(ceil_div(got.size(), kChunkElements));
  context.for_chunks(got.size(), kChunkElements, [&](Range chunk) {
    Tally tally;
    tally.offer(chunk.start, 0, 0);
    if (!are_identical(got, want, chunk)) {
      const ChunkErrors errors(got, want, chunk);
      for (Index i = 0; i < chunk.size(); ++i) {
        const double error =
            std::isnan(errors.absolute[i]) ? std::numeric_limits<double>::infinity() : errors.absolute[i];
        tally.offer(chunk.start + i, error, errors.mismatches(i, tolerance) ? 1 : 0);
        tally.difference.max_abs_error = std::max(tally.difference.max_abs_error, error);
      }
    }
    tallies[chunk.start / kChunkElements] = tally;
  });
  Tally total;
  for (const Tally& tally : tallies) {
    total.offer(tally.difference.worst, tally.worst_error, tally.difference.mismatches);
    total.difference.max_abs_error = std::max(total.difference.max_abs_error, tally.difference.max_abs_error);
  }
  return total.difference;
}

std::string difference_text(const Difference& difference, Index size) {
  if (size == 1 && difference.max_abs_error == 0) return "The values are equal.";
  if (size == 1)
    return fmt::format("The values are {:.4g} apart, {} tolerance.", difference.max_abs_error,
                       difference.mismatches == 0 ? "within" : "beyond");
  if (difference.max_abs_error == 0) return fmt::format("All {} elements are equal.", size);
  const std::string count = difference.mismatches == 0
                                ? fmt::format("All {} elements are within tolerance", size)
                                : fmt::format("{} of {} elements differ", difference.mismatches, size);
  return fmt::format("{}; the largest error is {:.4g}.", count, difference.max_abs_error);
}

}  // namespace fovea
