#include "core/analysis/benchmark.h"

#include <chrono>
#include <numeric>

#include "core/op/op.h"
#include "core/ops/glimpse/windows.h"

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
  if (!op.windows || !op.forward.empty()) return bytes;
  const GlimpseGeometry geometry = op.windows(call);
  const GlimpseGeometry widest = geometry.level(geometry.scales - 1);
  const Tensor& images = call.inputs[op.input_with(InputRole::data)];
  double covered = 0;
  for (const Window& window : all_windows(widest, call.inputs[op.input_with(InputRole::offsets)], {})) {
    // Noise follows the statistics of the whole image.
    if (geometry.noise != Noise::zero && !window.is_inside(geometry.in)) return bytes;
    covered += share_inside(window, geometry.in) * static_cast<double>(widest.glimpses.image_size());
  }
  return bytes - images.byte_size() + static_cast<Index>(covered) * size_of(images.dtype());
}

}  // namespace fovea
