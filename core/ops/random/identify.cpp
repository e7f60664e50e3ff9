#include <fmt/core.h>

#include <mutex>

#include "core/op/op.h"
#include "core/ops/random/descriptors.h"
#include "core/ops/random/distribution.h"
#include "core/ops/random/random.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kSeedsEachWay = 1024;
constexpr Index kValuesCompared = 8;

template <class Real>
bool stream_starts_with(Distribution distribution, const Stream& stream, DType dtype,
                        const std::vector<double>& values) {
  const double reach = dtype == DType::float16 && distribution != Distribution::uniform ? 2.1e-3 : 8e-6;
  std::array<Real, kPerBlock<Real>> group{};
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (i % kPerBlock<Real> == 0)
      draw_group(distribution, stream, i / kPerBlock<Real>, dtype == DType::float16, group.data());
    if (!(std::abs(group[i % kPerBlock<Real>] - values[i]) <= reach)) return false;
  }
  return true;
}

// The observation may have been widened on its way here, so every type that holds its values is tried.
bool could_be_drawn(Distribution distribution, DType dtype, const std::vector<double>& values) {
  // Among a million seeds, fewer values than this would match one by chance.
  if (values.size() < (dtype == DType::float16 ? 6U : 3U)) return false;
  const double bound = distribution == Distribution::uniform
                           ? 1
                           : (distribution == Distribution::normal ? 6 : kTruncationBound);
  return std::ranges::all_of(values, [&](double value) {
    return Scalar::rounded(dtype, value).to_double() == value && value <= bound &&
           value >= (distribution == Distribution::uniform ? 0 : -bound);
  });
}

std::vector<Candidate> search_seeds(Distribution distribution, const Clues& clues) {
  const Tensor& observed = clues.observed;
  const std::vector<double> first = read_operands(observed, {0, std::min(observed.size(), kValuesCompared)});
  std::vector<Candidate> candidates;
  for (const DType dtype : {DType::float32, DType::float16, DType::float64}) {
    if (!is_floating(observed.dtype()) || size_of(dtype) > size_of(observed.dtype()) ||
        !clues.allows("dtype", name_of(dtype)))
      continue;
    const Arguments arguments = {{"shape", Param{}.integers_text(observed.dims())},
                                 {"dtype", name_of(dtype)}};
    if (clues.fixed.contains("seed")) candidates.push_back({arguments});
    if (clues.fixed.contains("seed") || !could_be_drawn(distribution, dtype, first)) continue;
    const auto starts_with = dtype == DType::float64 ? stream_starts_with<double> : stream_starts_with<float>;
    std::vector<Dims> found(kSeedsEachWay);
    clues.context.for_chunks(kSeedsEachWay, 8, [&](Range firsts) {
      for (Index seed = firsts.start * kSeedsEachWay; seed < firsts.stop * kSeedsEachWay; ++seed) {
        if (starts_with(distribution, make_stream(seed / kSeedsEachWay, seed % kSeedsEachWay), dtype, first))
          found[seed / kSeedsEachWay].push_back(seed % kSeedsEachWay);
      }
    });
    for (Index s0 = 0; s0 < kSeedsEachWay; ++s0) {
      for (const Index s1 : found[s0])
        candidates.emplace_back(Candidate{arguments}).arguments["seed"] = fmt::format("{},{}", s0, s1);
    }
  }
  return candidates;
}

}  // namespace

Identification identify_fill(Distribution distribution) {
  return {.candidates = std::bind_front(search_seeds, distribution),
          .summary =
              [](const Call& call) {
                const auto& options = call.options<RandomOptions>();
                return fmt::format("{} in {} with seed ({}, {})", call.op->name, name_of(options.dtype),
                                   options.seed[0], options.seed[1]);
              },
          .telling_input =
              "a longer draw, since the normal and the truncated normal agree until a value passes ±2"};
}

}  // namespace fovea
