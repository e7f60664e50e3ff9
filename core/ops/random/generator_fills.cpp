#include "core/ops/random/generator_fills.h"

#include "core/ops/random/draws.h"
#include "core/ops/random/generators_simd.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kTwistsAPiece = 32;
constexpr Index kWordsAPiece = kTwistsAPiece * simd::kTwisterWords;

// Twisting without tempering is quick, so one thread goes ahead and notes the state at each piece's start.
class TwisterPieces {
 public:
  explicit TwisterPieces(std::uint64_t seed)
      : starts_{simd::seeded_twister(static_cast<std::uint32_t>(seed))} {}

  void reach(Index pieces, const Context& context) {
    starts_.reserve(std::bit_ceil<std::size_t>(pieces));
    while (std::ssize(starts_) < pieces) {
      if (starts_.size() % 256 == 0) context.check();
      starts_.push_back(starts_.back());
      simd::twist(starts_.back(), kTwistsAPiece, nullptr);
    }
  }

  /// The result's first element is the first word of the piece in which they start.
  Scratch<std::uint32_t> words_in(Range words) const {
    const Index piece = words.start / kWordsAPiece;
    const Index twists = ceil_div(words.stop - piece * kWordsAPiece, simd::kTwisterWords);
    Scratch<std::uint32_t> drawn(twists * simd::kTwisterWords);
    simd::TwisterState state = starts_[piece];
    simd::twist(state, twists, drawn.data());
    return drawn;
  }

 private:
  std::vector<simd::TwisterState> starts_;
};

template <class Real>
void draw_torch(const DrawPlan& plan, Real* out, const Context& context) {
  constexpr Index kEach = sizeof(Real) / 4;
  // Whole twists, and whole blocks of normals, that the first cache holds.
  constexpr Index kTwists = 4;
  constexpr Index kValues = kTwists * simd::kTwisterWords / kEach;
  const Index rest = plan.is_normal ? plan.count % kTorchBlock : 0;
  const auto twister_at = [&](Index twists) {
    simd::TwisterState state = simd::seeded_twister(static_cast<std::uint32_t>(plan.seed));
    for_pieces({0, twists}, 8192, [&](Run run) {
      context.check();
      simd::twist(state, run.count, nullptr);
    });
    return state;
  };
  std::array<Real, kTorchBlock> redrawn;
  // Each thread finds its own start, which costs a fraction of drawing what lies before it.
  const Index share =
      std::max<Index>(16, ceil_div(ceil_div(plan.count, kValues), context.thread_count())) * kValues;
  context.for_chunks(plan.count, share, [&](Range chunk) {
    simd::TwisterState state = twister_at(chunk.start / kValues * kTwists);
    std::array<std::uint32_t, (kTwists + 1) * simd::kTwisterWords> words;
    for_pieces(chunk, kValues, [&](Run run) {
      const bool is_last = run[run.count] == plan.count;
      simd::twist(state, is_last ? ceil_div((run.count + kTorchBlock) * kEach, simd::kTwisterWords) : kTwists,
                  words.data());
      simd::torch_values(plan, words.data(), run.count - (is_last ? rest : 0), out + run.first);
      if (is_last && rest > 0)
        simd::torch_values(plan, &words[run.count * kEach], kTorchBlock, redrawn.data());
      if (run.first / kValues % 64 != 63) return;
      context.check();
      if (chunk.start == 0) context.report(static_cast<double>(run.first) / static_cast<double>(chunk.stop));
    });
  });
  if (rest > 0) std::ranges::copy(redrawn, out + plan.count - kTorchBlock);
}

struct PieceYield {
  Index values = 0;
  Index overrun = 0;  ///< Words of the next piece that its last value took.
};

// For a generator that drops candidates: pieces of its words are worked in parallel, and then joined. One
// whose first words went to the piece before is done again without them.
template <class Real, class Prepare, class Draw>
void draw_by_pieces(Index count, Real* out, const Context& context, Prepare prepare, Draw draw) {
  const Index most = Index{8} * context.thread_count();
  Scratch<Real> values(std::min(most, count / (kWordsAPiece / 3) + 1) * kWordsAPiece);
  Index overrun = 0;
  for (Index first = 0, done = 0, usual = kWordsAPiece; done < count;) {
    std::vector<PieceYield> yields(
        std::min(std::ssize(values) / kWordsAPiece, ceil_div(count - done, usual)));
    prepare(first + std::ssize(yields));
    const auto work = [&](Index i, Index skipped) {
      yields[i] = draw(first + i, skipped, &values[i * kWordsAPiece]);
    };
    context.unreported().for_chunks(std::ssize(yields), 1, [&](Range piece) { work(piece.start, 0); });
    Dims starts = {done};
    for (Index i = 0; i < std::ssize(yields); overrun = yields[i++].overrun) {
      if (overrun > 0) work(i, overrun);
      starts.push_back(std::min(count, starts.back() + yields[i].values));
    }
    context.unreported().for_chunks(std::ssize(yields), 1, [&](Range piece) {
      std::copy_n(&values[piece.start * kWordsAPiece], starts[piece.stop] - starts[piece.start],
                  out + starts[piece.start]);
    });
    first += std::ssize(yields);
    usual = std::max<Index>(1, yields[0].values);
    done = starts.back();
    context.report(static_cast<double>(done) / static_cast<double>(count));
  }
}

template <class Real>
void draw_numpy(const DrawPlan& plan, Real* out, const Context& context) {
  if (!plan.is_normal) {
    return context.for_chunks(plan.count, kChunkElements, [&](Range chunk) {
      NumpyWords<Real> words(plan.seed, chunk.start);
      for (Index i = chunk.start; i < chunk.stop; ++i) out[i] = words.uniform(nullptr);
    });
  }
  draw_by_pieces(
      plan.count, out, context, [](Index) {},
      [&](Index piece, Index skipped, Real* to) {
        const Ziggurat<Real>& ziggurat = Ziggurat<Real>::get();
        DrawnWords<Real> words(plan.seed, piece * kWordsAPiece, kWordsAPiece);
        return PieceYield{ziggurat.normals(words, skipped, kWordsAPiece, to),
                          words.position() - kWordsAPiece};
      });
}

template <class Real>
void draw_legacy(const DrawPlan& plan, Real* out, const Context& context) {
  TwisterPieces pieces(plan.seed);
  if (!plan.is_normal) {
    pieces.reach(ceil_div(2 * plan.count, kWordsAPiece), context);
    return context.for_chunks(plan.count, kWordsAPiece / 2, [&](Range chunk) {
      const Scratch<std::uint32_t> words = pieces.words_in({2 * chunk.start, 2 * chunk.stop});
      for (Index i = 0; i < chunk.size(); ++i)
        out[chunk.start + i] = static_cast<Real>(legacy_uniform(&words[2 * i]));
    });
  }
  draw_by_pieces(
      plan.count, out, context, [&](Index count) { pieces.reach(count, context); },
      [&](Index piece, Index, Real* to) {
        const Scratch<std::uint32_t> words =
            pieces.words_in({piece * kWordsAPiece, (piece + 1) * kWordsAPiece});
        Index made = 0;
        for (Index i = 0; i < kWordsAPiece; i += 4) {
          if (const auto pair = polar_pair(&words[i], nullptr)) {
            for (const double value : *pair) to[made++] = static_cast<Real>(value);
          }
        }
        return PieceYield{made};
      });
}

void draw_as_card(const DrawPlan& plan, float* out, const Context& context) {
  const Index threads = plan.threads();
  const Index blocks = threads / kThreadsABlock;
  context.for_chunks(ceil_div(plan.count, 4 * threads) * blocks, items_per_chunk(4 * kThreadsABlock),
                     [&](Range chunk) {
                       std::array<float, 4 * kThreadsABlock> values;
                       for (Index block = chunk.start; block < chunk.stop; ++block) {
                         const Index thread = block % blocks * kThreadsABlock;
                         simd::card_values(plan, block / blocks, thread, values.data());
                         for (Index lane = 0; lane < 4; ++lane) {
                           const Index first = (block / blocks * 4 + lane) * threads + thread;
                           if (first < plan.count)
                             std::copy_n(&values[lane * kThreadsABlock],
                                         std::min(kThreadsABlock, plan.count - first), out + first);
                         }
                       }
                     });
}

template <class Real>
void draw_all(const DrawPlan& plan, Real* out, const Context& context) {
  if (plan.generator == Generator::torch) return draw_torch(plan, out, context);
  if (plan.generator == Generator::numpy) return draw_numpy(plan, out, context);
  if (plan.generator == Generator::numpy_legacy) return draw_legacy(plan, out, context);
  context.for_chunks(plan.count, kChunkElements,
                     [&](Range chunk) { simd::jax_values(plan, chunk, out + chunk.start); });
}

}  // namespace

void draw_one_by_one(const DrawPlan& plan, TensorBuilder& out, const Context& context) {
  visit_draws(plan, [&](auto draws) {
    context.in_order().for_chunks(plan.count, kChunkElements, [&](Range chunk) {
      std::vector<double> values(chunk.size());
      for (Index i = 0; i < chunk.size(); ++i) values[i] = draws.at(chunk.start + i, nullptr);
      write_values(out, {chunk.start, chunk.size()}, values.data());
    });
  });
}

void draw_in_bulk(const DrawPlan& plan, TensorBuilder& out, const Context& context) {
  const bool drops_candidates =
      plan.is_normal && (plan.generator == Generator::numpy || plan.generator == Generator::numpy_legacy);
  if (plan.count < (drops_candidates ? kWordsAPiece / 4 : kTorchBlock))
    return draw_one_by_one(plan, out, context);
  if (plan.generator == Generator::torch_cuda) return draw_as_card(plan, out.data<float>(), context);
  plan.is_wide ? draw_all(plan, out.data<double>(), context) : draw_all(plan, out.data<float>(), context);
}

Explanation explain_draw(const DrawPlan& plan, Index element, const Context& context) {
  constexpr Index kBetweenChecks = Index{1} << 20;
  Explanation explanation{
      .origin = fmt::format("number {} of the tensor that is drawn first after seeding", element)};
  const double value = visit_draws(plan, [&](auto draws) {
    for (Index passed = kBetweenChecks; passed < element - kBetweenChecks; passed += kBetweenChecks) {
      context.check();
      draws.at(passed, nullptr);
    }
    return draws.at(element, &explanation.steps);
  });
  explanation.value = Scalar::rounded(plan.is_wide ? DType::float64 : DType::float32, value);
  return explanation;
}

}  // namespace fovea
