#include "core/analysis/benchmark.h"

#include <chrono>
#include <numeric>

#include "core/offers/traffic.h"
#include "core/op/op.h"

namespace fovea {

Timing time_repeatedly(const Backend::Stopwatch& once, double seconds, const Context& context) {
  using Clock = std::chrono::steady_clock;
  once();
  once();
  std::vector<double> times;
  for (const auto end = Clock::now() + std::chrono::duration<double>(seconds);
       times.size() < 3 || Clock::now() < end;) {
    context.check();
    times.push_back(once());
  }
  std::ranges::sort(times);
  return {std::midpoint(times[(times.size() - 1) / 2], times[times.size() / 2]), times[0], std::ssize(times)};
}

Index bytes_moved(const Call& call) {
  const Op& op = *call.op;
  const Index output = element_count(call.output.shape.dims()) * size_of(call.output.dtype);
  Index bytes = output;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.inputs[i] && !op.inputs[i].shape_only) bytes += call.inputs[i].byte_size();
  }
  const auto* traffic = op.offer<TrafficOffer>();
  return traffic ? bytes - call.inputs[op.main_input()].byte_size() + traffic->bytes_read(call) : bytes;
}

}  // namespace fovea
