#include "core/ops/glue/glue.h"
#include "core/ops/glue/plans.h"
#include "core/ops/glue/rearranging.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {
namespace {

template <class Unit>
void pad_with(const Padding& padding, Unit value, const Unit* in, Unit* out, Index size) {
  launch_each(size, [=] FOVEA_LAMBDA(Index flat) {
    const Index source = padding.source(flat);
    store(out + flat, source < 0 ? value : load(in + source));
  });
}

template <class Unit>
void cast_to(const DeviceTensor& input, DType to, bool toward_zero, Unit* out) {
  const Elements in(input);
  const DType from = input.dtype;
  const auto* wide = is_wide_integer(from) ? input.data<std::uint64_t>() : nullptr;
  launch_each(input.size, [=] FOVEA_LAMBDA(Index i) {
    if (wide && is_wide_integer(to))
      return store(out + i, static_cast<Unit>(cast_wide(load(wide + i), from, to)));
    const double value = wide ? wide_value(load(wide + i), from, to) : in.at<double>(i);
    store(out + i, static_cast<Unit>(element_bits<Unit>(to, cast_value(value, to, toward_zero))));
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
  visit_width(size_of(call.out.dtype), [&]<class Unit>(Unit) {
    pad_with(padding_of(call.signature), static_cast<Unit>(padding_bits(call.signature)),
             call.inputs[0].data<Unit>(), call.out.data<Unit>(), call.out.size);
  });
}

void launch_cast(const Launch& call) {
  const bool toward_zero = call.signature.options<CastOptions>().rounding == CastRounding::toward_zero;
  visit_width(size_of(call.out.dtype), [&]<class Unit>(Unit) {
    cast_to(call.inputs[0], call.out.dtype, toward_zero, call.out.data<Unit>());
  });
}

void launch_normalize(const Launch& call) {
  const Normalization norm = normalization_of(call.signature);
  const DeviceArray<ChannelNorm> table = uploaded(norm.channels);
  const ChannelNorm* channels = table.data();
  const Divisor run(norm.run);
  const Divisor count(std::ssize(norm.channels));
  const double divisor = norm.divisor;
  const Elements in(call.inputs[0]);
  const Floats out(call.out);
  launch_each(call.out.size, [=] FOVEA_LAMBDA(Index i) {
    out.put(i, normalized(in.operand(i), divisor,
                          load(channels + count.divide(run.divide(i).quotient).remainder)));
  });
}

Launchers glue_launchers() {
  return {{"slice", launch_slice}, {"transpose", launch_transpose}, {"reshape", launch_reshape},
          {"pad", launch_pad},     {"cast", launch_cast},           {"normalize", launch_normalize}};
}

}  // namespace fovea::gpu
