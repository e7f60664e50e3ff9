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

}  // namespace

void read_values(const Tensor& tensor, Run run, double* out) { read_run(tensor, run, out); }
void read_values(const Tensor& tensor, Run run, float* out) {
  const bool packed = run.stride == 1 && size_of(tensor.dtype()) <= 2;
  const Index done =
      packed ? simd::widen_to_floats(tensor.dtype(), tensor.bytes(run.first), run.count, out) : 0;
  read_run(tensor, {run[done], run.count - done, run.stride}, out + done);
}

void gather_values(const Tensor& tensor, Index base, const Index* offsets, Index count, double* out) {
  visit_dtype(tensor.dtype(), [&]<class T>(T) {
    const T* in = tensor.data<T>() + base;
    for (Index i = 0; i < count; ++i) out[i] = widen<double>(in[offsets[i]]);
  });
}

void write_values(TensorBuilder& tensor, Run run, const double* values) {
  const Index done =
      run.stride == 1 ? simd::narrow_from_doubles(tensor.dtype(), values, run.count, tensor.bytes(run.first))
                      : 0;
  if (done < run.count) write_run(tensor, {run[done], run.count - done, run.stride}, values + done);
}
void write_values(TensorBuilder& tensor, Run run, const float* values) {
  const bool packed = run.stride == 1 && size_of(tensor.dtype()) <= 2;
  const Index done =
      packed ? simd::narrow_from_floats(tensor.dtype(), values, run.count, tensor.bytes(run.first)) : 0;
  write_run(tensor, {run[done], run.count - done, run.stride}, values + done);
}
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

const float* floats_of(const Tensor& tensor, Run run, Scratch<float>& scratch) {
  if (tensor.dtype() == DType::float32 && run.stride == 1) return tensor.data<float>() + run.first;
  scratch.resize(run.count);
  read_values(tensor, run, scratch.data());
  return scratch.data();
}

FloatTarget::FloatTarget(TensorBuilder& tensor, Run run)
    : tensor_(tensor),
      run_(run),
      scratch_(tensor.dtype() == DType::float32 && run.stride == 1 ? 0 : run.count),
      data_(scratch_.empty() ? tensor.data<float>() + run.first : scratch_.data()) {}

void FloatTarget::commit() {
  if (!scratch_.empty()) write_values(tensor_, run_, data_);
}

Tensor cast(const Tensor& tensor, DType dtype, const Context& context) {
  if (tensor.dtype() == dtype) return tensor;
  TensorBuilder out({dtype, tensor.spec().shape, tensor.spec().axes}, "dtype");
  context.for_chunks(tensor.size(), kChunkElements, [&](Range chunk) {
    const Run run{chunk.start, chunk.size()};
    std::vector<double> values(run.count);
    read_values(tensor, run, values.data());
    write_values(out, run, values.data());
  });
  return out.finish();
}

}  // namespace fovea
