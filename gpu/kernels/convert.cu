#include "core/ops/glue/glue_math.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"

namespace fovea::gpu {

namespace {

template <class Stored, class Unit>
void cast_quads(const DeviceTensor& input, DType to, bool toward_zero, Unit* out) {
  using Real = RealFor<Stored>;
  launch_each(ceil_div(input.size, 4),
              [=, in = Values<Stored>(input), size = input.size] FOVEA_LAMBDA(Index quad) {
                const Index first = 4 * quad;
                const Quad<Real> values = in.template quad<Real>(first, size - first);
                Quad<Unit> results;
                FOVEA_UNROLL
                for (int i = 0; i < 4; ++i)
                  results[i] = element_bits<Unit>(to, cast_value(values[i], to, toward_zero));
                store_up_to(out + first, size - first, results);
              });
}

template <class Unit>
void cast_integers(const DeviceTensor& input, DType to, bool toward_zero, Unit* out) {
  const Elements in(input);
  const DType from = input.dtype;
  const auto* wide = is_wide_integer(from) ? input.data<std::uint64_t>() : nullptr;
  launch_each(input.size, [=] FOVEA_LAMBDA(Index i) {
    if (wide && is_wide_integer(to))
      return store(out + i, static_cast<Unit>(cast_wide(load(wide + i), from, to)));
    const double value = wide ? wide_value(load(wide + i), from, to) : in.at<double>(i);
    store(out + i, element_bits<Unit>(to, cast_value(value, to, toward_zero)));
  });
}

DeviceTensor converted(const DeviceTensor& tensor, DType dtype) {
  if (!tensor.memory || tensor.dtype == dtype) return tensor;
  DeviceTensor result = DeviceTensor::of(dtype, tensor.size);
  cast_on_device(tensor, result);
  return result;
}

}  // namespace

void cast_on_device(const DeviceTensor& in, const DeviceTensor& out, bool toward_zero) {
  visit_width(size_of(out.dtype), [&]<class Unit>(Unit) {
    const auto from = [&]<class Stored>(Stored) {
      cast_quads<Stored>(in, out.dtype, toward_zero, out.data<Unit>());
    };
    if (is_floating(in.dtype)) return visit_floats(in.dtype, from);
    in.dtype == DType::uint8 ? from(std::uint8_t{})
                             : cast_integers(in, out.dtype, toward_zero, out.data<Unit>());
  });
}

DeviceTensor as_floating(const DeviceTensor& tensor) {
  return converted(tensor, calculated_type(tensor.dtype));
}

DeviceTensor as_operands(DType dtype, const DeviceTensor& tensor) {
  return converted(as_floating(tensor), dtype);
}

}  // namespace fovea::gpu
