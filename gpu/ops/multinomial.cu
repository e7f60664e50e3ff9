#include "core/ops/random/multinomial_math.h"
#include "core/ops/random/random.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {
namespace {

struct Draws {
  Floats logits;
  Index rows;
  Index classes;
  Divisor samples;
  Stream stream;
  std::byte* out;
  bool narrow;

  FOVEA_DEVICE void put(Index sample, Index drawn) const {
    narrow ? store(reinterpret_cast<std::int32_t*>(out) + sample, static_cast<std::int32_t>(drawn))
           : store(reinterpret_cast<Index*>(out) + sample, drawn);
  }
};

// One block a row writes the running sum of exp(logit - row max).
struct RunningSumKernel : PlainKernel {
  Draws d;
  double* sums;

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    constexpr double kLowest = -std::numeric_limits<double>::infinity();
    for (Index row = block.index(); row < d.rows; row += block.count()) {
      const Index start = row * d.classes;
      Local<double> max;
      block.each([&](int t) {
        max[t] = kLowest;
        for (Index c = t; c < d.classes; c += kThreads)
          max[t] = std::fmax(max[t], d.logits.at<double>(start + c));
      });
      block.reduce<kThreads>(max, Larger());
      double carried = 0;
      for (Index tile = 0; tile < d.classes; tile += Index{4} * kThreads) {
        Local<Quad<double>> running;
        Local<double> before;
        block.each([&](int t) {
          running[t] = d.logits.quad<double>(start + tile + 4 * t, d.classes - tile - 4 * t, kLowest);
          before[t] = 0;
          FOVEA_UNROLL
          for (int i = 0; i < 4; ++i) running[t][i] = before[t] += std::exp(running[t][i] - max[t]);
        });
        const double total = block.exclusive_sum(before);
        block.each([&](int t) {
          FOVEA_UNROLL
          for (int i = 0; i < 4; ++i) {
            if (tile + 4 * t + i < d.classes)
              store(sums + start + tile + 4 * t + i, carried + (before[t] + running[t][i]));
          }
        });
        carried += total;
      }
    }
  }
};

struct LoadedSums {
  const double* sums;
  FOVEA_DEVICE double operator[](Index i) const { return load(sums + i); }
};

FOVEA_DEVICE void draw_by_inverse_cdf(const Draws& d, const double* sums, Index sample) {
  const Index start = d.samples.divide(sample).quotient * d.classes;
  const LoadedSums row{sums + start};
  Index drawn = first_class_above(row, d.classes, uniform_at<double>(d.stream, sample) * row[d.classes - 1]);
  // A parallel sum can rise by a rounding error across a class of no weight, which must never be drawn.
  const auto masked = [&](Index c) { return std::isinf(d.logits.at<double>(start + c)); };
  while (drawn + 1 < d.classes && masked(drawn)) ++drawn;
  while (masked(drawn)) --drawn;
  d.put(sample, drawn);
}

struct Candidate {
  float score;
  Index drawn;
};

struct LastBest {
  FOVEA_DEVICE Candidate operator()(Candidate a, Candidate b) const {
    return b.score > a.score || (b.score == a.score && b.drawn > a.drawn) ? b : a;
  }
};

// One group a sample; each thread takes the classes that one Philox block serves.
template <int Group>
struct GumbelKernel : PlainKernel {
  static constexpr int kSamplesPerBlock = kThreads / Group;

  Draws d;

  FOVEA_DEVICE Candidate best_of(Index sample, int lane) const {
    const Index start = d.samples.divide(sample).quotient * d.classes;
    const Index first = sample * d.classes;
    Candidate best{-std::numeric_limits<float>::infinity(), -1};
    for (Index number = first / 4 + lane; 4 * number < first + d.classes; number += Group) {
      const Block words = stream_block(d.stream, number);
      FOVEA_UNROLL
      for (int slot = 0; slot < 4; ++slot) {
        const Index c = 4 * number + slot - first;
        if (c < 0 || c >= d.classes) continue;
        const float logit = gumbel_logit(d.logits.at<double>(start + c));
        const float u = uniform_float(words.v[slot]);
        if (gumbel_bound(logit, u) >= best.score)
          best = LastBest()(best, {gumbel_score<double>(logit, u), c});
      }
    }
    return best;
  }

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    const Index count = d.rows * d.samples.value();
    for (Index first = block.index() * kSamplesPerBlock; first < count;
         first += block.count() * kSamplesPerBlock) {
      Local<Candidate> best;
      block.each([&](int t) {
        best[t] = first + t / Group < count ? best_of(first + t / Group, t % Group) : Candidate{0, 0};
      });
      block.reduce<Group>(best, LastBest());
      block.each([&](int t) {
        if (t % Group == 0 && first + t / Group < count) d.put(first + t / Group, best[t].drawn);
      });
    }
  }
};

}  // namespace

void launch_multinomial(const Launch& call) {
  const auto& options = call.signature.options<MultinomialOptions>();
  const Shape& shape = call.signature.spec(0).shape;
  const DeviceTensor logits = as_floating(call.inputs[0]);
  const Draws draws{Floats(logits),
                    shape[0],
                    shape[1],
                    Divisor(options.num_samples),
                    make_stream(options.seed[0], options.seed[1]),
                    call.out.memory.get(),
                    options.output_dtype == DType::int32};
  if (options.algorithm == Algorithm::gumbel) {
    if (draws.classes > 4096) return launch(GumbelKernel<kBlockThreads>{{}, draws}, call.out.size);
    return launch(GumbelKernel<8>{{}, draws}, ceil_div(call.out.size, GumbelKernel<8>::kSamplesPerBlock));
  }
  const auto sum_array = DeviceArray<double>::of(logits.size);
  double* sums = sum_array.data();
  launch(RunningSumKernel{{}, draws, sums}, draws.rows);
  launch_each(call.out.size, [=] FOVEA_LAMBDA(Index sample) { draw_by_inverse_cdf(draws, sums, sample); });
}

Launchers multinomial_launchers() { return {{"stateless_multinomial", launch_multinomial}}; }

}  // namespace fovea::gpu
