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

void read_values(const Tensor& tensor, Run run, double* out);
void read_values(const Tensor& tensor, Run run, float* out);

/// Reads the elements at `base + offsets[i]`.
void gather_values(const Tensor& tensor, Index base, const Index* offsets, Index count, double* out);

/// Integers round half to even and saturate.
void write_values(TensorBuilder& tensor, Run run, const double* values);
void write_values(TensorBuilder& tensor, Run run, const float* values);
void write_value(TensorBuilder& tensor, Index flat, double value);

/// Values as an op that calculates takes them: integers and bools pass through float32.
std::vector<double> read_operands(const Tensor& tensor, Run run);
double operand(const Tensor& tensor, Index flat);

/// The run as consecutive floats: in place where the tensor holds them so, otherwise in `scratch`.
const float* floats_of(const Tensor& tensor, Run run, Scratch<float>& scratch);

/// Consecutive floats to be written to a run: in place where the tensor holds them so.
class FloatTarget {
 public:
  FloatTarget(TensorBuilder& tensor, Run run);
  float* data() { return data_; }
  void commit();

 private:
  TensorBuilder& tensor_;
  Run run_;
  Scratch<float> scratch_;
  float* data_;
};

/// Converts by way of float64.
Tensor cast(const Tensor& tensor, DType dtype, const Context& context = {});

}  // namespace fovea
