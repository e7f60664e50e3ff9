#pragma once

#include "core/base/basics.h"

namespace fovea::simd {

/// Several matrices of one shape, with the steps from each to the next in elements.
struct Repeats {
  Index count = 1;
  Index from = 0;
  Index to = 0;
};

/// Element (row, column) of `from` becomes element (column, row) of `to`. A stride goes from row to row, in
/// elements, which have 1, 2, 4 or 8 bytes.
void transpose_elements(Index bytes, const void* from, Index from_stride, Index rows, Index columns, void* to,
                        Index to_stride, Repeats repeats = {});

template <class Element>
void transpose_matrix(const Element* from, Index from_stride, Index rows, Index columns, Element* to,
                      Index to_stride) {
  transpose_elements(sizeof(Element), from, from_stride, rows, columns, to, to_stride);
}

}  // namespace fovea::simd
