#pragma once

#include "gpu/kernels/access.h"

namespace fovea::gpu {

// A kernel that reads several values for each that it writes cannot afford to ask for their type each time.
// It is compiled for the readers that matter to it, and once for all else.

/// Of one storage type, with 32-bit offsets.
template <class Stored, class Working>
struct TypedReader {
  using Offset = int;
  using Real = Working;

  Values<Stored> values;

  static bool suits(DType dtype, bool needs_double) {
    return is_stored_as<Stored>(dtype) && (!needs_double || sizeof(Real) == 8);
  }
  explicit TypedReader(const DeviceTensor& tensor) : values(tensor) {}
  FOVEA_DEVICE Real operator()(Offset i) const { return values.template at<Real>(i); }
};

/// Of any type and size.
struct AnyReader {
  using Offset = Index;
  using Real = double;

  Elements elements;

  explicit AnyReader(const DeviceTensor& tensor) : elements(tensor) {}
  FOVEA_DEVICE Real operator()(Offset i) const { return elements.operand(i); }
};

template <class... Reader>
struct Readers {
  /// Calls `visit` with the first that suits the tensor, and offsets that reach so far.
  template <class Visit>
  static void visit(const DeviceTensor& tensor, bool needs_double, Index reach, Visit visit) {
    const bool is_narrow = std::max(reach, tensor.size) <= most_narrow_offset();
    if (!((is_narrow && Reader::suits(tensor.dtype, needs_double) && (visit(Reader(tensor)), true)) || ...))
      visit(AnyReader(tensor));
  }
};

template <class... More>
using UsualReadersAnd = Readers<TypedReader<float, float>, TypedReader<HalfBits, float>,
                                TypedReader<std::uint8_t, float>, TypedReader<double, double>, More...>;
using UsualReaders = UsualReadersAnd<>;
using DoubleReaders =
    Readers<TypedReader<float, double>, TypedReader<HalfBits, double>, TypedReader<double, double>>;

}  // namespace fovea::gpu
