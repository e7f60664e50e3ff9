#include <cmath>
#include <vector>
#include "core/ops/glue/glue.h"
#include "core/ops/glue/plans.h"
#include "core/ops/glue/rearranging.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/gather.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {

namespace {

struct alignas(16) ChannelLine {
  double slope;
  double intercept;
};

// Each channel's two divisions as one multiplication; nothing where that would cancel too many digits.
std::vector<ChannelLine> lines_of(const Normalization& norm) {
  std::vector<ChannelLine> lines;
  for (const ChannelNorm& channel : norm.channels) {
    lines.push_back({1 / norm.divisor / channel.deviation, -channel.mean / channel.deviation});
    if (!std::isnormal(1 / norm.divisor) || !std::isnormal(lines.back().slope) ||
        !(std::abs(lines.back().intercept) < 1e6))
      return {};
  }
  return lines;
}

template <class Stored>
void normalize_quads(const Launch& call, Index run_length, const std::vector<ChannelLine>& lines) {
  const DeviceArray<ChannelLine> table = uploaded(lines);
  launch_each(ceil_div(call.out.size, 4), [in = Values<Stored>(call.inputs[0]), out = Floats(call.out),
                                           size = call.out.size, run = DivisorOf<int>(run_length),
                                           count = DivisorOf<int>(std::ssize(lines)),
                                           channels = table.data()] FOVEA_LAMBDA(Index quad) {
    const int first = 4 * static_cast<int>(quad);
    Quad<float> values = in.template quad<float>(first, size - first);
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) {
      const ChannelLine line = load(channels + count.divide(run.divide(first + i).quotient).remainder);
      values[i] = static_cast<float>(std::fma(double{values[i]}, line.slope, line.intercept));
    }
    out.put_quad(first, size - first, values);
  });
}

void normalize_plainly(const Launch& call, const Normalization& norm) {
  const DeviceArray<ChannelNorm> table = uploaded(norm.channels);
  launch_each(call.out.size, [in = Elements(call.inputs[0]), out = Floats(call.out), divisor = norm.divisor,
                              run = Divisor(norm.run), count = Divisor(std::ssize(norm.channels)),
                              channels = table.data()] FOVEA_LAMBDA(Index i) {
    out.put(i, normalized(in.operand(i), divisor,
                          load(channels + count.divide(run.divide(i).quotient).remainder)));
  });
}

}  // namespace

void launch_slice(const Launch& call) {
  gather_on_device(slice_map(call.signature), call.inputs[0], call.out);
}

void launch_transpose(const Launch& call) {
  gather_on_device(transpose_map(call.signature), call.inputs[0], call.out);
}

void launch_reshape(const Launch& call) {
  gather_on_device(strided_map({call.out.size}, {1}), call.inputs[0], call.out);
}

void launch_pad(const Launch& call) {
  pad_on_device(padding_of(call.signature), padding_bits(call.signature), call.inputs[0], call.out);
}

void launch_cast(const Launch& call) {
  cast_on_device(call.inputs[0], call.out,
                 call.signature.options<CastOptions>().rounding == CastRounding::toward_zero);
}

void launch_normalize(const Launch& call) {
  const Normalization norm = normalization_of(call.signature);
  const DType dtype = call.inputs[0].dtype;
  const std::vector<ChannelLine> lines = lines_of(norm);
  if (!lines.empty() && call.out.dtype != DType::float64 && call.out.size <= most_narrow_offset()) {
    if (is_stored_as<float>(dtype)) return normalize_quads<float>(call, norm.run, lines);
    if (is_stored_as<HalfBits>(dtype)) return normalize_quads<HalfBits>(call, norm.run, lines);
    if (is_stored_as<std::uint8_t>(dtype)) return normalize_quads<std::uint8_t>(call, norm.run, lines);
  }
  normalize_plainly(call, norm);
}

Launchers glue_launchers() {
  return {{"slice", launch_slice}, {"transpose", launch_transpose}, {"reshape", launch_reshape},
          {"pad", launch_pad},     {"cast", launch_cast},           {"normalize", launch_normalize}};
}

}  // namespace fovea::gpu
