#include "core/ops/random/multinomial_math.h"
#include "core/ops/random/random.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/all_of.h"
#include "gpu/kernels/convert.h"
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

// Rows are cut into parts, so that a few long ones still fill the card. A part of a short row is a thread's
// work, and any other a block's.
constexpr Index kPart = 8 * kBlockThreads;
constexpr Index kLongestForAThread = 32;

struct RowParts {
  Floats logits;
  Index classes;
  Index count;
  Divisor in_a_row;

  RowParts(const DeviceTensor& tensor, const Shape& shape)
      : logits(tensor),
        classes(shape[1]),
        count(shape[0] * ceil_div(classes, kPart)),
        in_a_row(ceil_div(classes, kPart)) {}

  /// Its flat positions.
  FOVEA_DEVICE Range span(Index part) const {
    const auto [row, number] = in_a_row.divide(part);
    return {row * classes + number * kPart, row * classes + std::min(classes, (number + 1) * kPart)};
  }
};

// NaN counts as +inf, which is refused as well.
struct LargerLogit {
  template <class Real>
  FOVEA_DEVICE Real operator()(Real a, Real b) const {
    return std::isnan(b) ? std::numeric_limits<Real>::infinity() : std::fmax(a, b);
  }
};

template <class Real>
struct PartMaxKernel : PlainKernel {
  RowParts parts;
  double* maxima;

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    for (Index part = block.index(); part < parts.count; part += block.count()) {
      const Range span = parts.span(part);
      Local<Real> max;
      block.each([&](int t) {
        max[t] = -std::numeric_limits<Real>::infinity();
        for (Index i = span.start + t; i < span.stop; i += kThreads)
          max[t] = LargerLogit()(max[t], parts.logits.at<Real>(i));
      });
      block.reduce(kThreads, max, Larger());
      block.each([&](int t) {
        if (t == 0) store(maxima + part, static_cast<double>(max[t]));
      });
    }
  }
};

template <class Real>
DeviceArray<double> row_maxima_as(const RowParts& parts) {
  auto held = DeviceArray<double>::of(parts.count);
  if (parts.classes <= kLongestForAThread) {
    launch_each(parts.count, [parts, maxima = held.data()] FOVEA_LAMBDA(Index row) {
      Real max = -std::numeric_limits<Real>::infinity();
      for (Index c = 0; c < parts.classes; ++c)
        max = LargerLogit()(max, parts.logits.at<Real>(row * parts.classes + c));
      store(maxima + row, static_cast<double>(max));
    });
    return held;
  }
  launch(PartMaxKernel<Real>{{}, parts, held.data()}, parts.count);
  const Index each = parts.in_a_row.value();
  if (each == 1) return held;
  auto joined = DeviceArray<double>::of(parts.count / each);
  launch_each(parts.count / each, [each, maxima = held.data(), rows = joined.data()] FOVEA_LAMBDA(Index row) {
    double max = load(maxima + row * each);
    for (Index i = 1; i < each; ++i) max = std::fmax(max, load(maxima + row * each + i));
    store(rows + row, max);
  });
  return joined;
}

DeviceArray<double> row_maxima(const DeviceTensor& logits, const Shape& shape) {
  const RowParts parts(logits, shape);
  return logits.dtype == DType::float64 ? row_maxima_as<double>(parts) : row_maxima_as<float>(parts);
}

bool has_sound_logits(const Signature& signature, const DeviceTensor& logits) {
  if (!is_floating(logits.dtype)) return true;
  const DeviceArray<double> held = row_maxima(logits, signature.spec(0).shape);
  return all_on_device(signature.spec(0).shape[0], [maxima = held.data()] FOVEA_LAMBDA(Index row) {
    return std::isfinite(load(maxima + row));
  });
}

// The running sum of exp(logit - row max) within each part. The class that is drawn depends on its last
// digits, so it is in float64.
struct RunningSumKernel : PlainKernel {
  RowParts parts;
  const double* maxima;
  double* sums;

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    for (Index part = block.index(); part < parts.count; part += block.count()) {
      const Range span = parts.span(part);
      double carried = 0;
      for (Index tile = span.start; tile < span.stop; tile += Index{4} * kThreads) {
        Local<Quad<double>> running;
        Local<double> before;
        block.each([&](int t) {
          const Index left = span.stop - tile - 4 * t;
          const double max = load(maxima + parts.in_a_row.divide(part).quotient);
          running[t] = parts.logits.quad<double>(tile + 4 * t, left);
          before[t] = 0;
          FOVEA_UNROLL
          for (int i = 0; i < 4; ++i)
            running[t][i] = before[t] += i < left ? std::exp(running[t][i] - max) : 0;
        });
        const double total = block.exclusive_sum(before);
        block.each([&](int t) {
          FOVEA_UNROLL
          for (int i = 0; i < 4; ++i) {
            if (tile + 4 * t + i < span.stop)
              store(sums + tile + 4 * t + i, carried + (before[t] + running[t][i]));
          }
        });
        carried += total;
      }
    }
  }
};

void sum_within_parts(const RowParts& parts, const double* maxima, double* sums) {
  if (parts.classes > kLongestForAThread)
    return launch(RunningSumKernel{{}, parts, maxima, sums}, parts.count);
  launch_each(parts.count, [=] FOVEA_LAMBDA(Index row) {
    double sum = 0;
    for (Index i = row * parts.classes; i < (row + 1) * parts.classes; ++i)
      store(sums + i, sum += std::exp(parts.logits.at<double>(i) - load(maxima + row)));
  });
}

// For each part, the sum of those before it in its row.
DeviceArray<double> sums_before_parts(const RowParts& parts, const double* sums) {
  const Index each = parts.in_a_row.value();
  auto held = DeviceArray<double>::of(parts.count);
  launch_each(parts.count / each, [=, before = held.data()] FOVEA_LAMBDA(Index row) {
    double sum = 0;
    for (Index i = 0; i < each; ++i) {
      store(before + row * each + i, sum);
      if (i + 1 < each) sum += load(sums + row * parts.classes + (i + 1) * kPart - 1);
    }
  });
  return held;
}

struct LoadedSums {
  const double* within;
  const double* before;
  FOVEA_DEVICE double operator[](Index i) const { return load(before + i / kPart) + load(within + i); }
};

FOVEA_DEVICE void draw_by_inverse_cdf(const Draws& d, LoadedSums sums, Index sample) {
  const Index number = d.samples.divide(sample).quotient;
  const Index start = number * d.classes;
  const LoadedSums row{sums.within + start, sums.before + number * ceil_div(d.classes, kPart)};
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
      block.reduce(Group, best, LastBest());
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
  const RowParts parts(logits, shape);
  const DeviceArray<double> maxima = row_maxima(logits, shape);
  const auto within = DeviceArray<double>::of(logits.size);
  sum_within_parts(parts, maxima.data(), within.data());
  const DeviceArray<double> before = sums_before_parts(parts, within.data());
  launch_each(call.out.size, [draws, sums = LoadedSums{within.data(), before.data()}] FOVEA_LAMBDA(
                                 Index sample) { draw_by_inverse_cdf(draws, sums, sample); });
}

Launchers multinomial_launchers() {
  return {{"stateless_multinomial", {launch_multinomial, {0, has_sound_logits}}}};
}

}  // namespace fovea::gpu
