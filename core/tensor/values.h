#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/scratch.h"
#include "core/tensor/tensor.h"

// Reading and writing elements as float or double, so that a kernel is written once for all element types.
namespace fovea {

/// `count` evenly spaced flat positions.
struct Run {
  Index first = 0;
  Index count = 0;
  Index stride = 1;

  Index operator[](Index i) const { return first + i * stride; }
};

// A run goes on in registers. Copying it through the stack would wait for every store before it.
namespace detail {

template <class Real>
void read_values(const Tensor& tensor, Index first, Index count, Index stride, Real* out);
template <class Real>
void write_values(TensorBuilder& tensor, Index first, Index count, Index stride, const Real* values);

}  // namespace detail

template <class Real>
void read_values(const Tensor& tensor, const Run& run, Real* out) {
  detail::read_values(tensor, run.first, run.count, run.stride, out);
}

/// Reads the elements at `base + offsets[i]`.
void gather_values(const Tensor& tensor, Index base, const Index* offsets, Index count, double* out);

/// Integers round half to even and saturate.
template <class Real>
void write_values(TensorBuilder& tensor, const Run& run, const Real* values) {
  detail::write_values(tensor, run.first, run.count, run.stride, values);
}
void write_value(TensorBuilder& tensor, Index flat, double value);

/// Values as an op that calculates takes them: integers and bools pass through float32.
std::vector<double> read_operands(const Tensor& tensor, Run run);
double operand(const Tensor& tensor, Index flat);

/// So many converted values stay in the first cache.
inline constexpr Index kConvertedAtOnce = 2048;

/// Calls `work(run)` for consecutive runs of up to `length`.
template <class Work>
void for_pieces(Range range, Index length, const Work& work) {
  for (Index first = range.start; first < range.stop; first += length)
    work(Run{first, std::min(length, range.stop - first)});
}

/// The run as consecutive operands: in place where the tensor holds them so, otherwise in `scratch`.
template <class Real>
const Real* floats_of(const Tensor& tensor, const Run& run, Scratch<Real>& scratch) {
  if (tensor.dtype() == dtype_of<Real>() && run.stride == 1) return tensor.data<Real>() + run.first;
  scratch.resize(run.count);
  read_values(tensor, run, scratch.data());
  if (sizeof(Real) > sizeof(float) && !is_floating(tensor.dtype())) {
    for (Index i = 0; i < run.count; ++i) scratch[i] = static_cast<Real>(operand(tensor, run[i]));
  }
  return scratch.data();
}

/// Consecutive values to be written to a run: in place where the tensor holds them so.
template <class Real>
class ValueTarget {
 public:
  ValueTarget(TensorBuilder& tensor, const Run& run)
      : tensor_(tensor),
        run_{run.first, run.count, run.stride},
        scratch_(tensor.dtype() == dtype_of<Real>() && run.stride == 1 ? 0 : run.count),
        data_(scratch_.empty() ? tensor.data<Real>() + run.first : scratch_.data()) {}

  Real* data() { return data_; }
  void commit() {
    if (!scratch_.empty()) write_values(tensor_, run_, data_);
  }

 private:
  TensorBuilder& tensor_;
  Run run_;
  Scratch<Real> scratch_;
  Real* data_;
};

using FloatTarget = ValueTarget<float>;

/// Converts by way of float64.
Tensor cast(const Tensor& tensor, DType dtype, const Context& context = {});

}  // namespace fovea
