#include <atomic>
#include <cmath>
#include <span>
#include "core/base/accurate_sum.h"
#include "core/ops/softmax/columns_simd.h"
#include "core/ops/softmax/kernels.h"
#include "core/ops/softmax/long_rows_simd.h"
#include "core/ops/softmax/short_rows_simd.h"
#include "core/simd/transpose.h"
#include "core/tensor/operands.h"

namespace fovea {

namespace {

// Picks the way through memory that suits the rows, by their shape alone.
class SoftmaxWork {
  using Memory = simd::SoftmaxMemory;
  using Totals = RowTotals<double>;

 public:
  SoftmaxWork(SoftmaxKind kind, const Memory& all, RowGeometry rows, const Context& context)
      : kind_(kind), all_(all), rows_(rows), slab_(rows.length * rows.inner), context_(context) {}

  void run() const {
    if (rows_.inner >= kLeastColumns) return by_strips();
    if (slab_ <= (rows_.inner == 1 ? simd::kLongestPacked : simd::kLargestTurned)) return by_short_rows();
    if (slab_ < 2 * kChunkElements) return by_whole_rows();
    context_.for_chunks(rows_.outer, 1, [&](Range slabs) { by_pieces(all_.from(slabs.start * slab_)); });
  }

 private:
  // With fewer rows side by side than this, a lane a row would leave much of a vector idle.
  static constexpr Index kLeastColumns = 12;
  static constexpr Index kPiece = 4096;

  // Larger for large tensors, since each chunk starts with nothing fetched.
  Index slabs_per_chunk() const {
    return items_per_chunk(slab_) * (rows_.outer * slab_ > 64 * kChunkElements ? 4 : 1);
  }

  // For an output that is written once, in runs of a multiple of this length.
  Memory streamed_in(Index run) const {
    Memory memory = all_;
    const Index bytes = size_of(all_.dtype);
    if (run * bytes % 64 == 0) memory.stores = simd::stores_for(rows_.outer * slab_ * bytes);
    return memory;
  }

  void by_short_rows() const {
    constexpr Index kTogether = 64;
    const Memory memory = streamed_in(kTogether);
    context_.for_chunks(rows_.outer, ceil_div(slabs_per_chunk(), kTogether) * kTogether, [&](Range slabs) {
      simd::softmax_short_rows(kind_, memory.from(slabs.start * slab_),
                               {slabs.size(), rows_.length, rows_.inner});
    });
  }

  void by_whole_rows() const {
    // The passes of neighbouring rows overlap, so even long ones go several at a time.
    context_.for_chunks(
        rows_.outer,
        std::max(slabs_per_chunk(), std::min<Index>(8, rows_.outer / (2 * Index{context_.thread_count()}))),
        [&](Range slabs) {
          if (rows_.inner == 1)
            return simd::softmax_rows(kind_, streamed_in(slab_).from(slabs.start * slab_), slabs.size(),
                                      slab_);
          for (Index slab = slabs.start; slab < slabs.stop; ++slab) {
            dealt_out(all_.from(slab * slab_), rows_.length, true, [&](const Memory& rows) {
              simd::softmax_rows(kind_, rows, rows_.inner, rows_.length);
            });
          }
        });
  }

  // Calls `work(rows)` for the interleaved rows of [length, inner], laid one after another.
  template <class Work>
  void dealt_out(const Memory& slab, Index length, bool writes, const Work& work) const {
    const Index inner = rows_.inner;
    if (inner == 1) return work(slab);
    const Index bytes = size_of(slab.dtype);
    const Index size = length * inner * bytes;
    Scratch<std::byte> room((is_gradient(kind_) ? 3 : 2) * size);
    std::byte* logits = room.data() + size;
    std::byte* grad = is_gradient(kind_) ? logits + size : logits;
    simd::transpose_elements(bytes, slab.logits, inner, length, inner, logits, length);
    if (is_gradient(kind_)) simd::transpose_elements(bytes, slab.grad, inner, length, inner, grad, length);
    work(Memory{slab.dtype, logits, grad, room.data(), slab.met_large_pull});
    if (writes) simd::transpose_elements(bytes, room.data(), length, inner, length, slab.out, inner);
  }

  // A very large slab is shared among the threads, in pieces that stay in the cache.
  void by_pieces(const Memory& slab) const {
    const Index inner = rows_.inner;
    const Index length = kPiece / inner;
    const Index count = ceil_div(rows_.length, length);
    const auto length_of = [&](Index piece) { return std::min(length, rows_.length - piece * length); };
    std::vector<Totals> pieces(count * inner);
    const Context context = rows_.outer > 1 ? context_.unreported() : context_;
    // Where a thread's cache can hold its share, it gets the same pieces in both passes.
    const Index grain = std::min(ceil_div(count, context.thread_count()), Index{32});
    context.for_chunks(count, grain, [&](Range chunk) {
      for (Index piece = chunk.start, taken = 1; piece < chunk.stop; piece += taken) {
        taken = inner == 1 ? std::max<Index>(1, std::min(chunk.stop, count - 1) - piece) : 1;
        dealt_out(slab.from(piece * length * inner), length_of(piece), false, [&](const Memory& rows) {
          simd::start_softmax_pieces(kind_, rows, taken * inner, length_of(piece), &pieces[piece * inner]);
        });
      }
    });
    std::array<Totals, kLeastColumns> whole;
    for (Index i = 0; i < inner; ++i) whole[i] = joined(pieces, {i, count, inner});
    context.for_chunks(count, grain, [&](Range chunk) {
      for (Index piece = chunk.start; piece < chunk.stop; ++piece) {
        const Index size = length_of(piece);
        dealt_out(slab.from(piece * length * inner), size, true, [&](const Memory& rows) {
          for (Index i = 0; i < inner; ++i)
            simd::finish_softmax_piece(kind_, rows.from(i * size), size, whole[i],
                                       inner == 1 ? &pieces[piece] : nullptr);
        });
      }
    });
  }

  Totals joined(std::span<const Totals> pieces, Run row) const {
    double max = pieces[row.first].max;
    for (Index i = 1; i < row.count; ++i) max = std::max(max, pieces[row[i]].max);
    AccurateSum sum;
    AccurateSum pulled;
    for (Index i = 0; i < row.count; ++i) {
      const Totals& piece = pieces[row[i]];
      const double share = std::exp(piece.max - max);
      sum.add(piece.sum * share);
      pulled.add(piece.pulled * (kind_ == SoftmaxKind::softmax_grad ? share : 1));
    }
    return {max, sum.value(), pulled.value()};
  }

  void by_strips() const {
    // Long rows go through memory in each pass unless their strip is narrow.
    const bool is_narrowed = rows_.length > simd::kLongestHeld && all_.dtype == DType::float64;
    const Index widest = simd::kWidestStrip / (is_narrowed ? 2 : 1);
    const Index strip = std::min(rows_.inner, widest);
    const Index strips = ceil_div(rows_.inner, strip);
    const Memory memory = streamed_in(rows_.inner);
    context_.for_chunks(rows_.outer * strips, items_per_chunk(strip * rows_.length), [&](Range chunk) {
      for (Index item = chunk.start; item < chunk.stop; ++item) {
        const Index left = item % strips * strip;
        simd::softmax_columns(kind_, memory.from(item / strips * slab_ + left),
                              std::min(strip, rows_.inner - left), rows_.length, rows_.inner);
      }
    });
  }

  SoftmaxKind kind_;
  Memory all_;
  RowGeometry rows_;
  Index slab_;
  const Context& context_;
};

// Sums of huge gradients overflow in float32. An infinite one times an exponential that underflows is NaN,
// and in float32 they underflow too soon.
void redo_rows_with_huge_gradients(SoftmaxKind kind, const Call& call, TensorBuilder& out,
                                   const Context& context) {
  const RowGeometry rows = row_geometry(call);
  context.for_chunks(rows.rows(), items_per_chunk(rows.length), [&](Range chunk) {
    std::vector<double> grad(rows.length);
    for (Index row = chunk.start; row < chunk.stop; ++row) {
      const Run run{rows.row_start(row), rows.length, rows.inner};
      read_values(call.inputs[1], run, grad.data());
      if (std::ranges::any_of(grad, [least = kLargePull / static_cast<double>(2 * rows.length)](
                                        double value) { return std::abs(value) > least; }))
        write_row_plainly(kind, call, run, out);
    }
  });
}

}  // namespace

void softmax_cpu(SoftmaxKind kind, const Call& call, TensorBuilder& out, const Context& context) {
  const Tensor logits = operands_as(out.dtype(), call.inputs[0], context);
  const Tensor grad = is_gradient(kind) ? operands_as(out.dtype(), call.inputs[1], context) : logits;
  std::atomic<bool> met_large_pull = false;
  SoftmaxWork(kind, {out.dtype(), logits.bytes(), grad.bytes(), out.bytes(), &met_large_pull},
              row_geometry(call), context)
      .run();
  if (met_large_pull) redo_rows_with_huge_gradients(kind, call, out, context);
}

}  // namespace fovea
