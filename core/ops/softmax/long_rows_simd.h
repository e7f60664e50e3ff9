#pragma once

#include "core/ops/softmax/softmax_memory.h"

namespace fovea::simd {

/// `count` rows that follow on from each other.
void softmax_rows(SoftmaxKind kind, const SoftmaxMemory& memory, Index count, Index length);

/// The totals of such pieces of a row. For softmax_grad, `pulled` is not yet divided by `sum`. In float32 and
/// float64, the output holds their exponentials afterwards.
void start_softmax_pieces(SoftmaxKind kind, const SoftmaxMemory& memory, Index count, Index length,
                          RowTotals<double>* totals);
/// `started` is the piece's own totals if the output is as that left it, and otherwise null.
void finish_softmax_piece(SoftmaxKind kind, const SoftmaxMemory& memory, Index length,
                          const RowTotals<double>& row, const RowTotals<double>* started);

}  // namespace fovea::simd
