#include "core/tensor/values.h"

#include "core/element/element.h"
#include "core/simd/convert.h"

namespace fovea {
namespace {

template <class Real>
void read_run(const Tensor& tensor, Run run, Real* out) {
  visit_dtype(tensor.dtype(), [&]<class T>(T) {
    const T* in = tensor.data<T>() + run.first;
    for (Index i = 0; i < run.count; ++i) out[i] = widen<Real>(in[i * run.stride]);
  });
}

template <class Real>
void write_run(TensorBuilder& tensor, Run run, const Real* values) {
  visit_dtype(tensor.dtype(), [&]<class T>(T) {
    T* out = tensor.data<T>() + run.first;
    for (Index i = 0; i < run.count; ++i) out[i * run.stride] = narrow<T>(values[i]);
  });
}

// Vectors convert adjacent elements only, so those of a strided run of halves are packed first.
constexpr Index kPackedHalves = 256;

bool is_half(DType dtype) { return is_floating(dtype) && size_of(dtype) == 2; }

template <class Real>
void read_apart(const Tensor& tensor, const Run& run, Real* out) {
  if (run.stride == 1 || !is_half(tensor.dtype())) return read_run(tensor, run, out);
  std::array<std::uint16_t, kPackedHalves> packed;
  for_pieces({0, run.count}, kPackedHalves, [&](Run piece) {
    for (Index i = 0; i < piece.count; ++i) packed[i] = tensor.data<std::uint16_t>()[run[piece[i]]];
    if (!simd::widen(tensor.dtype(), packed.data(), piece.count, out + piece.first))
      read_run(tensor, {run[piece.first], piece.count, run.stride}, out + piece.first);
  });
}

template <class Real>
void write_apart(TensorBuilder& tensor, const Run& run, const Real* values) {
  if (run.stride == 1 || !is_half(tensor.dtype())) return write_run(tensor, run, values);
  std::array<std::uint16_t, kPackedHalves> packed;
  for_pieces({0, run.count}, kPackedHalves, [&](Run piece) {
    if (!simd::narrow(tensor.dtype(), values + piece.first, piece.count, packed.data()))
      return write_run(tensor, {run[piece.first], piece.count, run.stride}, values + piece.first);
    for (Index i = 0; i < piece.count; ++i) tensor.data<std::uint16_t>()[run[piece[i]]] = packed[i];
  });
}

}  // namespace

template <class Real>
void detail::read_values(const Tensor& tensor, Index first, Index count, Index stride, Real* out) {
  if (stride != 1 || !simd::widen(tensor.dtype(), tensor.bytes(first), count, out))
    read_apart(tensor, {first, count, stride}, out);
}
template void detail::read_values(const Tensor&, Index, Index, Index, float*);
template void detail::read_values(const Tensor&, Index, Index, Index, double*);

void gather_values(const Tensor& tensor, Index base, const Index* offsets, Index count, double* out) {
  visit_dtype(tensor.dtype(), [&]<class T>(T) {
    const T* in = tensor.data<T>() + base;
    for (Index i = 0; i < count; ++i) out[i] = widen<double>(in[offsets[i]]);
  });
}

template <class Real>
void detail::write_values(TensorBuilder& tensor, Index first, Index count, Index stride, const Real* values) {
  if (stride != 1 || !simd::narrow(tensor.dtype(), values, count, tensor.bytes(first)))
    write_apart(tensor, {first, count, stride}, values);
}
template void detail::write_values(TensorBuilder&, Index, Index, Index, const float*);
template void detail::write_values(TensorBuilder&, Index, Index, Index, const double*);

void write_value(TensorBuilder& tensor, Index flat, double value) { write_run(tensor, {flat, 1}, &value); }

std::vector<double> read_operands(const Tensor& tensor, Run run) {
  std::vector<double> values(run.count);
  for (Index i = 0; i < run.count; ++i) values[i] = operand(tensor, run[i]);
  return values;
}

double operand(const Tensor& tensor, Index flat) {
  return visit_dtype(tensor.dtype(), [&]<class T>(T) -> double {
    return widen<std::conditional_t<std::is_same_v<T, double>, double, float>>(tensor.data<T>()[flat]);
  });
}

Tensor cast(const Tensor& tensor, DType dtype, const Context& context) {
  if (tensor.dtype() == dtype) return tensor;
  TensorBuilder out({dtype, tensor.spec().shape, tensor.spec().axes}, "dtype");
  context.for_chunks(tensor.size(), kChunkElements, [&](Range chunk) {
    if (dtype == DType::float32 && size_of(tensor.dtype()) <= 4)
      return read_values(tensor, {chunk.start, chunk.size()}, out.data<float>() + chunk.start);
    for_pieces(chunk, kConvertedAtOnce, [&](Run run) {
      ValueTarget<double> target(out, run);
      read_values(tensor, run, target.data());
      target.commit();
    });
  });
  return out.finish();
}

}  // namespace fovea
