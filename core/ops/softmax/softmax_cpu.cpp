#include <cmath>
#include <span>
#include "core/base/accurate_sum.h"
#include "core/ops/softmax/kernels.h"
#include "core/ops/softmax/softmax_simd.h"
#include "core/simd/transpose.h"

namespace fovea {

namespace {

// Picks the way through memory that suits the rows, by their shape alone.
template <class Real>
class SoftmaxWork {
  using Arrays = simd::SoftmaxArrays<Real>;

 public:
  SoftmaxWork(SoftmaxKind kind, const Call& call, TensorBuilder& out, const Context& context)
      : vectors_{kind}, call_(call), rows_(row_geometry(call)), out_(out), context_(context) {}

  void run() const {
    const Index slab = rows_.length * rows_.inner;
    if (rows_.inner >= kLeastColumns) return is_in_place() ? by_strips() : by_packed_strips();
    if (slab >= 2 * kChunkElements) {
      return context_.for_chunks(rows_.outer, 1, [&](Range slabs) { by_pieces(slabs.start * slab); });
    }
    const bool is_short = slab <= (rows_.inner == 1 ? simd::kLongestPacked : 2 * simd::kMostShortLines);
    // A multiple of the rows that short_rows takes together.
    const Index together = is_short ? std::max<Index>(1, 2 * kConvertedAtOnce / slab / 64) * 64
                                    : std::max<Index>(1, kConvertedAtOnce / slab);
    const Index grain =
        together * items_per_chunk(together * slab) * (out_.size() > 64 * kChunkElements ? 4 : 1);
    context_.for_chunks(rows_.outer, grain, [&](Range chunk) {
      for_pieces(chunk, is_in_place() ? grain : together, [&](Run slabs) {
        with_arrays({slabs.first * slab, slabs.count * slab}, true, [&](const Arrays& given) {
          Scratch<Real> exponentials(!is_short && rows_.inner == 1 && may_stream(slab) ? slab : 0);
          const Arrays arrays = exponentials.empty() ? given : streamed(given, exponentials.data());
          if (is_short)
            return vectors_.short_rows(may_stream(together) ? streamed(arrays, arrays.out) : arrays,
                                       {slabs.count, rows_.length, rows_.inner});
          for (Index i = 0; i < slabs.count; ++i) {
            for_rows(arrays.from(i * slab), rows_.length, true, [&](const Arrays& row, Index /*number*/) {
              vectors_.finish_piece(row, rows_.length, vectors_.start_piece(row, rows_.length), 1);
            });
          }
        });
      });
    });
  }

 private:
  // With fewer rows side by side than this, a lane a row would leave much of a vector idle.
  static constexpr Index kLeastColumns = 12;
  static constexpr Index kPiece = 2 * kConvertedAtOnce;

  bool has_grad() const { return is_gradient(vectors_.kind); }
  bool is_in_place() const {
    return std::ranges::all_of(call_.inputs,
                               [](const Tensor& input) { return input.dtype() == dtype_of<Real>(); });
  }

  bool may_stream(Index line) const {
    return is_in_place() && line % simd::kLineFloats == 0 &&
           simd::stores_for(out_.size() * Index{sizeof(Real)}) == simd::Stores::streamed;
  }

  static Arrays streamed(Arrays arrays, Real* exponentials) {
    arrays.upcoming.out = arrays.upcoming.logits;
    arrays.exponentials = exponentials;
    arrays.stores = simd::Stores::streamed;
    return arrays;
  }

  simd::Upcoming upcoming(Index first) const {
    const Index bytes = size_of(out_.dtype());
    // What the cache holds anyway is not fetched, which could only take it from another thread.
    if (out_.size() * bytes <= Index{1} << 20 || size_of(call_.inputs[0].dtype()) != bytes ||
        size_of(call_.inputs.back().dtype()) != bytes)
      return {out_.bytes(), out_.bytes(), out_.bytes(), 0};
    return {call_.inputs[0].bytes(first), call_.inputs.back().bytes(first), out_.bytes(first), bytes};
  }

  template <class Work>
  void with_arrays(const Run& run, bool writes, const Work& work) const {
    Scratch<Real> logits;
    Scratch<Real> grad;
    const Real* x = floats_of(call_.inputs[0], run, logits);
    // Results that are to be converted take the place of the converted logits, which halves the cache's load.
    const bool is_direct = out_.dtype() == dtype_of<Real>();
    Real* results = is_direct ? out_.data<Real>() + run.first : logits.data();
    work(Arrays{x, has_grad() ? floats_of(call_.inputs[1], run, grad) : nullptr, results,
                upcoming(run.first)});
    if (writes && !is_direct) write_values(out_, run, results);
  }

  // Calls `work(row, number)` for each row of a slab of [length, inner]. Interleaved rows are dealt out
  // first.
  template <class Work>
  void for_rows(const Arrays& slab, Index length, bool writes, const Work& work) const {
    const Index inner = rows_.inner;
    if (inner == 1) return work(slab, 0);
    const Index size = length * inner;
    Scratch<Real> room((has_grad() ? 3 : 2) * size);
    const Arrays dealt{room.data() + size, has_grad() ? room.data() + 2 * size : nullptr, room.data()};
    simd::transpose_matrix(slab.logits, inner, length, inner, room.data() + size, length);
    if (has_grad()) simd::transpose_matrix(slab.grad, inner, length, inner, room.data() + 2 * size, length);
    for (Index i = 0; i < inner; ++i) work(dealt.from(i * length), i);
    if (writes) simd::transpose_matrix(dealt.out, length, inner, length, slab.out, inner);
  }

  // A very large slab is shared among the threads, in pieces that stay in the cache.
  void by_pieces(Index first) const {
    const Index inner = rows_.inner;
    const bool keeps_exponentials = inner == 1 && is_in_place();
    const Index length = kPiece / inner;
    const Index count = ceil_div(rows_.length, length);
    std::vector<RowTotals<double>> pieces(inner * count);
    // Where a thread's cache can hold its share, it gets the same pieces in both passes.
    const Index grain = std::min(ceil_div(count, context_.thread_count()), Index{32});
    const auto pass = [&](bool writes, const auto& work) {
      (rows_.outer > 1 ? context_.unreported() : context_).for_chunks(count, grain, [&](Range chunk) {
        for (Index piece = chunk.start; piece < chunk.stop; ++piece) {
          const Index size = std::min(length, rows_.length - piece * length);
          with_arrays({first + piece * length * inner, size * inner}, writes, [&](const Arrays& arrays) {
            for_rows(arrays, size, writes, [&](const Arrays& row, Index number) {
              work(row, size, number, pieces[number * count + piece]);
            });
          });
        }
      });
    };
    pass(false, [&](const Arrays& row, Index size, Index /*number*/, RowTotals<double>& own) {
      own = vectors_.start_piece(row, size);
    });
    std::vector<RowTotals<double>> whole(inner);
    for (Index i = 0; i < inner; ++i) whole[i] = joined(std::span(pieces).subspan(i * count, count));
    pass(true, [&](const Arrays& row, Index size, Index number, const RowTotals<double>& own) {
      if (!keeps_exponentials && vectors_.kind != SoftmaxKind::log_softmax) vectors_.start_piece(row, size);
      vectors_.finish_piece(row, size, whole[number], std::exp(own.max - whole[number].max));
    });
  }

  RowTotals<double> joined(std::span<const RowTotals<double>> pieces) const {
    const double max = std::ranges::max(pieces, {}, &RowTotals<double>::max).max;
    AccurateSum sum;
    AccurateSum pulled;
    for (const RowTotals<double>& piece : pieces) {
      const double share = std::exp(piece.max - max);
      sum.add(piece.sum * share);
      pulled.add(piece.pulled * (vectors_.kind == SoftmaxKind::softmax_grad ? share : 1));
    }
    return {max, sum.value(), pulled.value()};
  }

  // Calls `work(first, width)` for strips of adjacent rows.
  template <class Work>
  void for_strips(Index strip, const Work& work) const {
    const Index strips = ceil_div(rows_.inner, strip);
    context_.for_chunks(rows_.outer * strips, items_per_chunk(strip * rows_.length), [&](Range chunk) {
      for (Index item = chunk.start; item < chunk.stop; ++item) {
        const Index left = item % strips * strip;
        work(item / strips * rows_.length * rows_.inner + left, std::min(strip, rows_.inner - left));
      }
    });
  }

  void by_strips() const {
    const Arrays all{call_.inputs[0].data<Real>(), call_.inputs.back().data<Real>(), out_.data<Real>(),
                     upcoming(0)};
    // Long rows go through memory in each pass unless their strip is narrow.
    const Index widest =
        rows_.length > simd::kLongestPacked ? 1024 / Index{sizeof(Real)} : simd::kWidestStrip;
    for_strips(std::min(rows_.inner, widest), [&](Index first, Index width) {
      vectors_.columns((may_stream(rows_.inner) ? streamed(all, all.out) : all).from(first), width,
                       rows_.length, rows_.inner);
    });
  }

  // Values that must be converted are packed on the way.
  void by_packed_strips() const {
    constexpr Index kUnit = simd::kPackedWidth;
    const Index widest = std::clamp<Index>(kChunkElements / rows_.length, 2 * kUnit, simd::kWidestStrip);
    const Index strip = ceil_div(ceil_div(rows_.inner, ceil_div(rows_.inner, widest)), kUnit) * kUnit;
    for_strips(strip, [&](Index first, Index width) {
      const Index padded = ceil_div(width, kUnit) * kUnit;
      Scratch<Real> logits(padded * rows_.length);
      Scratch<Real> grad(has_grad() ? logits.size() : 0);
      const simd::Upcoming next = upcoming(first + 8 * rows_.inner);
      const auto read = [&](const Tensor& from, Index line, Real* to) {
        std::fill_n(to + (line + 1) * padded - kUnit, kUnit, 0);
        read_values(from, {first + line * rows_.inner, width}, to + line * padded);
      };

      for (Index line = 0; line < rows_.length; ++line) {
        for (Index ahead = 0; ahead < width; ahead += 32) next.fetch(line * rows_.inner + ahead, has_grad());
        read(call_.inputs[0], line, logits.data());
        if (has_grad()) read(call_.inputs[1], line, grad.data());
      }
      vectors_.packed_columns({logits.data(), grad.data(), logits.data()}, padded, rows_.length);
      for (Index line = 0; line < rows_.length; ++line)
        write_values(out_, {first + line * rows_.inner, width}, &logits[line * padded]);
    });
  }

  simd::Softmax<Real> vectors_;
  const Call& call_;
  RowGeometry rows_;
  TensorBuilder& out_;
  const Context& context_;
};

}  // namespace

void softmax_cpu(SoftmaxKind kind, const Call& call, TensorBuilder& out, const Context& context) {
  out.dtype() == DType::float64 ? SoftmaxWork<double>(kind, call, out, context).run()
                                : SoftmaxWork<float>(kind, call, out, context).run();
}

}  // namespace fovea
