#include <limits>
#include "gpu/kernels/access.h"
#include "gpu/kernels/scatter.h"

namespace fovea::gpu {

namespace {

FOVEA_DEVICE double scattered_sum(const Scatter& scatter, Index at) {
  const int exponent = scatter.exponent_at(at);
  const std::uint64_t whole = load(scatter.sums + at);
  if (exponent == Scatter::kNotFinite) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    return (whole << 32 != 0 ? kInfinity : 0) - (whole >> 32 != 0 ? kInfinity : 0);
  }
  auto sum = static_cast<double>(static_cast<Index>(whole));
  if (scatter.remainders)
    sum += std::ldexp(static_cast<double>(static_cast<Index>(load(scatter.remainders + at))), -scatter.bits);
  return std::ldexp(sum, -scatter.shift_for(exponent));
}

}  // namespace

void sum_scattered(const DeviceTensor& out, Index most_terms,
                   const std::function<void(const Scatter&)>& queue) {
  // A thousand times finer than float32.
  constexpr int kLeastBits = 34;
  const int bits = 62 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(most_terms)));
  const bool keeps_remainders = out.dtype == DType::float64 || bits < kLeastBits;
  const auto largest = DeviceArray<std::uint32_t>::zeros(out.size);
  Scatter scatter{largest.data(), nullptr, nullptr, bits, true};
  queue(scatter);
  const auto sums = DeviceArray<std::uint64_t>::zeros(keeps_remainders ? 2 * out.size : out.size);
  scatter = {largest.data(), sums.data(), keeps_remainders ? sums.data() + out.size : nullptr, bits, false};
  queue(scatter);
  launch_each(out.size, [scatter, results = Floats(out)] FOVEA_LAMBDA(Index at) {
    results.put(at, scattered_sum(scatter, at));
  });
}

}  // namespace fovea::gpu
