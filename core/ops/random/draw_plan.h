#pragma once

#include "core/op/call.h"
#include "core/ops/random/random.h"

namespace fovea {

inline constexpr Index kThreadsABlock = 256;
inline constexpr Index kUsualCardThreads = 270336;

/// One fill by a generator that takes a single number as its seed.
struct DrawPlan {
  Generator generator = Generator::torch;
  bool is_normal = false;
  bool is_wide = false;  ///< Whether it is float64.
  std::uint64_t seed = 0;
  Index count = 0;
  Index card_threads = kUsualCardThreads;

  /// How many threads `torch_cuda` launches.
  Index threads() const { return std::min(ceil_div(count, kThreadsABlock) * kThreadsABlock, card_threads); }
};

inline DrawPlan draw_plan(const Signature& signature, bool is_normal) {
  const auto& options = signature.options<RandomOptions>();
  return {options.generator,
          is_normal,
          options.dtype == DType::float64,
          static_cast<std::uint64_t>(options.seed[0]),
          element_count(options.shape),
          options.card_threads.value_or(kUsualCardThreads)};
}

}  // namespace fovea
