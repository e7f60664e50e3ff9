#pragma once

#include "core/base/context.h"
#include "core/sampling/tap_sums.h"
#include "core/tensor/tensor.h"

namespace fovea {

enum class TapArithmetic {
  copy,   ///< One tap each way, in any type.
  real,   ///< Rounded once, to the output's type.
  fixed,  ///< uint8 throughout.
};

/// Weighted sums along each row, and then down each column. A prefix passes through.
struct Separable {
  PlaneStack in;
  PlaneStack out;
  AxisTaps across;
  AxisTaps down;
  TapArithmetic arithmetic = TapArithmetic::real;
  FixedPass across_pass;
  FixedPass down_pass;
  bool stands_for_planes = false;  ///< Whether the channels are many tiny planes, side by side.

  /// Whether float32 sums are accurate enough for a result of this type.
  bool suits_float32(DType result) const;
  /// The gradient of real or copied sums.
  Separable transposed() const { return {out, in, across.transposed(), down.transposed()}; }
};

/// What the first pass gives for one column of output in one row of input.
double row_sum(const Separable& plan, const Tensor& in, const PlaneStack::Cell& out, Index row);
/// An element outside the prefix, in float64. With fixed arithmetic it is the total before the last shift.
double column_sum(const Separable& plan, const Tensor& in, const PlaneStack::Cell& out);
/// The same for real sums of bytes, rounded, at a flat position.
std::uint8_t rounded_byte(const Separable& plan, const Tensor& in, Index flat);
/// The input element that an output element is, if it is copied or in the prefix.
std::optional<Index> copied_source(const Separable& plan, const PlaneStack::Cell& out);

/// Element by element.
void resample_plainly(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context);
/// With vectors, and a few rows of memory a thread.
void resample_quickly(const Separable& plan, const Tensor& in, TensorBuilder& out, const Context& context);

}  // namespace fovea
