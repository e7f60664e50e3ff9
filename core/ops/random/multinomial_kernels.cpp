#include "core/ops/random/multinomial_kernels.h"

#include <numeric>

#include <cmath>
#include <utility>
#include "core/base/error.h"
#include "core/ops/random/multinomial_math.h"
#include "core/ops/random/random.h"
#include "core/ops/random/weights_simd.h"
#include "core/simd/arrays.h"
#include "core/simd/draws.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kSamplesAtOnce = 512;
constexpr Index kMostBatched = 48;

Run row_of(const Tensor& logits, Index row) { return {row * logits.dims()[1], logits.dims()[1]}; }

Stream multinomial_stream(const Call& call) {
  const auto& seed = call.options<MultinomialOptions>().seed;
  return make_stream(seed[0], seed[1]);
}

// NaN if the row has one.
double row_max(const Tensor& logits, Index row, Scratch<float>& scratch) {
  const Run run = row_of(logits, row);
  return logits.dtype() == DType::float64 ? simd::largest(logits.data<double>() + run.first, run.count)
                                          : simd::largest(floats_of(logits, run, scratch), run.count);
}

// Calls `draw(row, samples)` with samples counted through all rows. A row is split only when its samples
// outweigh the work on its classes.
void for_row_samples(const Call& call, const Context& context,
                     const std::function<void(Index, Range)>& draw) {
  const auto& options = call.options<MultinomialOptions>();
  const Index rows = call.inputs[0].dims()[0];
  const Index classes = call.inputs[0].dims()[1];
  const Index samples = options.num_samples;
  const Index grain = options.algorithm == Algorithm::gumbel ? items_per_chunk(classes)
                      : samples > 2 * std::max(classes, kChunkElements)
                          ? std::max(classes, kChunkElements)
                          : samples * items_per_chunk(classes + samples);
  context.for_chunks(rows * samples, grain, [&](Range chunk) {
    for (Index row = chunk.start / samples; row * samples < chunk.stop; ++row) {
      draw(row, {std::max(chunk.start, row * samples), std::min(chunk.stop, (row + 1) * samples)});
    }
  });
}

void store_class(TensorBuilder& out, Index sample, Index drawn) {
  if (out.dtype() == DType::int64) {
    out.data<std::int64_t>()[sample] = drawn;
  } else {
    out.data<std::int32_t>()[sample] = static_cast<std::int32_t>(drawn);
  }
}

// The share of a row's total within which the vector code's sums could put a draw in another class.
double doubt_of(Index classes) { return 4 * simd::kWeightError + 0x1p-50 * static_cast<double>(classes); }

// A row's running sums from vector code, which round differently from the reference's. With few samples only
// the sums at the ends of blocks are kept, and a block is gone through when a sample lands in it.
template <class Real>
class QuickSums {
 public:
  /// Sums that are `rough` take a third of the time, and leave more draws in doubt.
  QuickSums(const Real* logits, Index classes, Index samples, bool rough)
      : logits_(logits),
        classes_(classes),
        max_(simd::largest(logits, classes)),
        block_(samples * kBlock < classes ? kBlock : 1),
        sums_(ceil_div(classes, block_)) {
    if (block_ == 1) simd::class_weights(logits, classes, max_, sums_.data());
    for (Index i = 0; block_ > 1 && i < std::ssize(sums_); ++i) {
      // The next row arrives meanwhile.
      for (Index k = 0; k < kBlock; k += 64 / sizeof(Real))
        __builtin_prefetch(logits + classes + i * kBlock + k, 0, 2);
      sums_[i] = total_of(i, rough);
    }
    std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
    doubt_ = sums_.back() * ((rough ? simd::rough_weight_error(classes) : 0) + doubt_of(classes));
    if (samples < classes) return;
    // With many samples, a table of where each equal part of the total starts replaces the search. The count
    // is a power of two, so that a uniform finds its part without rounding.
    guide_.resize(std::bit_ceil<std::size_t>(std::min(4 * classes, samples)));
    guide_parts_ = static_cast<double>(guide_.size());
    // Where rounding puts an entry too far on, the draw is in doubt.
    guide_.push_back(0);
    const double scale = guide_parts_ / sums_.back();
    for (Index i = 0; i + 1 < classes; ++i)
      ++guide_[static_cast<Index>(std::min(sums_[i] * scale + 1, guide_parts_))];
    std::partial_sum(guide_.begin(), guide_.end(), guide_.begin());
  }

  // Most draws by the guide take two steps at most. The others, and all without a guide, are left at -1.
  void draw_by_guide(const double* uniforms, Index count, Index* drawn) const {
    if (guide_.empty()) return void(std::fill_n(drawn, count, -1));
    const double* sums = sums_.data();
    const Index* guide = guide_.data();
    const Index last = classes_ - 1;
    const double parts = guide_parts_;
    const double doubt = doubt_;
    const double total = sums[last];
    for (Index i = 0; i < count; ++i) {
      const double threshold = uniforms[i] * total;
      Index found = guide[static_cast<Index>(uniforms[i] * parts)];
      for (int step = 0; step < 2; ++step) found = std::min(last, found + Index{sums[found] <= threshold});
      const double below =
          sums[std::max<Index>(found, 1) - 1] * static_cast<double>(std::min<Index>(found, 1));
      drawn[i] = found | -Index{!(std::min(threshold - below, sums[found] - threshold) > doubt)};
    }
  }

  // -1 when the draw is so near a class's edge that rounding could decide it.
  Index draw(double uniform) const {
    const double threshold = uniform * sums_.back();
    Index block = guide_.empty() ? first_class_above(sums_.data(), std::ssize(sums_), threshold)
                                 : guide_[static_cast<Index>(uniform * guide_parts_)];
    while (sums_[block] <= threshold && block + 1 < std::ssize(sums_)) ++block;
    double below = block == 0 ? 0 : sums_[block - 1];
    double above = sums_[block];
    Index within = 0;
    if (block_ > 1) {
      std::array<double, kBlock> weights;
      simd::class_weights(logits_ + block * block_, length_of(block), max_, weights.data());
      while (within + 1 < length_of(block) && below + weights[within] <= threshold)
        below += weights[within++];
      above = below + weights[within];
    }
    return threshold - below > doubt_ && above - threshold > doubt_ ? block * block_ + within : -1;
  }

 private:
  static constexpr Index kBlock = 256;

  Index length_of(Index block) const { return std::min(block_, classes_ - block * block_); }

  double total_of(Index block, bool rough) const {
    if constexpr (std::is_same_v<Real, float>) {
      if (rough)
        return simd::rough_total_weight(logits_ + block * block_, length_of(block), static_cast<float>(max_));
    }
    return simd::total_weight(logits_ + block * block_, length_of(block), max_);
  }

  const Real* logits_;
  Index classes_;
  double max_;
  Index block_;
  std::vector<double> sums_;
  double doubt_ = 0;
  Dims guide_;
  double guide_parts_ = 0;
};

template <class Real>
void inverse_cdf_cpu(const Call& call, const Stream& stream, Index row, Range samples, TensorBuilder& out) {
  const Tensor& logits = call.inputs[0];
  const Run run = row_of(logits, row);
  Scratch<Real> scratch;
  const Real* values = floats_of(logits, run, scratch);
  // A draw is in doubt when it falls that near to either edge of some class.
  bool is_rough =
      std::is_same_v<Real, float> && run.count > 256 * samples.size() &&
      2 * simd::rough_weight_error(run.count) * static_cast<double>(run.count * samples.size()) < 0.5;
  QuickSums<Real> quick(values, run.count, samples.size(), is_rough);
  std::vector<double> exact;
  std::array<double, kSamplesAtOnce> uniforms;
  std::array<Index, kSamplesAtOnce> classes;
  for (Index first = samples.start; first < samples.stop; first += kSamplesAtOnce) {
    const Index count = std::min(kSamplesAtOnce, samples.stop - first);
    simd::draw_uniform_doubles(stream, first, count, uniforms.data());
    quick.draw_by_guide(uniforms.data(), count, classes.data());
    for (Index i = 0; i < count; ++i) {
      Index& drawn = classes[i];
      if (drawn >= 0) continue;
      drawn = quick.draw(uniforms[i]);
      if (drawn < 0 && std::exchange(is_rough, false)) {
        quick = {values, run.count, samples.size(), false};
        drawn = quick.draw(uniforms[i]);
      }
      if (drawn >= 0) continue;
      if (exact.empty()) exact = running_weights(logits, row);
      drawn = first_class_above(exact.data(), run.count, uniforms[i] * exact.back());
    }
    out.dtype() == DType::int64 ? void(std::copy_n(classes.data(), count, out.data<std::int64_t>() + first))
                                : void(std::copy_n(classes.data(), count, out.data<std::int32_t>() + first));
  }
}

// A short row with few samples would spend its time on setting up, so the vectors go through many at once.
void short_rows_cpu(const Call& call, const Stream& stream, Range rows, TensorBuilder& out) {
  const Tensor& logits = call.inputs[0];
  const Index classes = logits.dims()[1];
  const Index samples = call.options<MultinomialOptions>().num_samples;
  Scratch<double> given;
  Scratch<double> below_max(rows.size() * classes);
  Scratch<double> weights(below_max.size());
  Scratch<double> uniforms(rows.size() * samples);
  const double* values = floats_of(logits, {rows.start * classes, std::ssize(below_max)}, given);
  for (Index first = 0; first < std::ssize(below_max); first += classes) {
    double max = values[first];
    for (Index c = 1; c < classes; ++c) max = std::max(max, values[first + c]);
    for (Index c = 0; c < classes; ++c) below_max[first + c] = values[first + c] - max;
  }
  simd::class_weights(below_max.data(), std::ssize(below_max), 0, weights.data());
  simd::draw_uniform_doubles(stream, rows.start * samples, std::ssize(uniforms), uniforms.data());
  for (Index row = 0; row < rows.size(); ++row) {
    double* sums = &weights[row * classes];
    std::partial_sum(sums, sums + classes, sums);
    const double total = sums[classes - 1];
    for (Index sample = row * samples; sample < (row + 1) * samples; ++sample) {
      const double threshold = uniforms[sample] * total;
      Index drawn = first_class_above(sums, classes, threshold);
      const double below =
          sums[std::max<Index>(drawn, 1) - 1] * static_cast<double>(std::min<Index>(drawn, 1));
      if (!(std::min(threshold - below, sums[drawn] - threshold) > total * doubt_of(classes))) {
        const std::vector<double> exact = running_weights(logits, rows.start + row);
        drawn = first_class_above(exact.data(), classes, uniforms[sample] * exact.back());
      }
      store_class(out, rows.start * samples + sample, drawn);
    }
  }
}

void gumbel_cpu(const Call& call, const Stream& stream, Index row, Range samples, TensorBuilder& out) {
  const std::vector<double> logits = read_operands(call.inputs[0], row_of(call.inputs[0], row));
  const Index classes = std::ssize(logits);
  Scratch<float> uniforms(samples.size() * classes);
  simd::draw_floats(simd::Draw::uniform, stream, samples.start * classes, std::ssize(uniforms),
                    uniforms.data());
  for (Index i = 0; i < samples.size(); ++i) {
    float best_score = -std::numeric_limits<float>::infinity();
    Index best = 0;
    for (Index c = 0; c < classes; ++c) {
      const float logit = gumbel_logit(logits[c]);
      const float u = uniforms[i * classes + c];
      if (gumbel_bound(logit, u) < best_score) continue;
      if (const float score = gumbel_score(logit, u); score >= best_score) {
        best_score = score;
        best = c;
      }
    }
    store_class(out, samples.start + i, best);
  }
}

}  // namespace

void check_logits(const Call& call, const Context& context) {
  const Tensor& logits = call.inputs[0];
  context.for_chunks(logits.dims()[0], items_per_chunk(logits.dims()[1]), [&](Range rows) {
    Scratch<float> scratch;
    const Index classes = logits.dims()[1];
    if (const Run all{rows.start * classes, rows.size() * classes};
        classes > 0 && classes <= kMostBatched &&
        simd::extremes(floats_of(logits, all, scratch), all.count).all_finite())
      return;
    for (Index row = rows.start; row < rows.stop; ++row) {
      const double max = row_max(logits, row, scratch);
      if (std::isfinite(max)) continue;
      refuse("logits", "row {} has {}; a row needs a finite logit, and no NaN or +inf", row,
             std::isnan(max) ? "a NaN" : (max > 0 ? "a +inf" : "nothing but -inf"));
    }
  });
}

std::vector<double> running_weights(const Tensor& logits, Index row) {
  std::vector<double> sums = read_operands(logits, row_of(logits, row));
  const double max = *std::ranges::max_element(sums);
  double total = 0;
  for (double& value : sums) value = total += std::exp(value - max);
  return sums;
}

std::vector<float> gumbel_scores(const Call& call, Index sample) {
  const Run row = row_of(call.inputs[0], sample / call.options<MultinomialOptions>().num_samples);
  const Stream stream = multinomial_stream(call);
  std::vector<float> scores(row.count);
  for (Index c = 0; c < row.count; ++c) {
    scores[c] = gumbel_score(gumbel_logit(operand(call.inputs[0], row[c])),
                             uniform_at<float>(stream, sample * row.count + c));
  }
  return scores;
}

Index gumbel_winner(const std::vector<float>& scores) {
  return scores.rend() - std::max_element(scores.rbegin(), scores.rend()) - 1;
}

void multinomial_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const Stream stream = multinomial_stream(call);
  const bool gumbel = call.options<MultinomialOptions>().algorithm == Algorithm::gumbel;
  for_row_samples(call, context, [&](Index row, Range samples) {
    const std::vector<double> sums = gumbel ? std::vector<double>() : running_weights(call.inputs[0], row);
    for (Index sample = samples.start; sample < samples.stop; ++sample) {
      if (gumbel) {
        const std::vector<float> scores = gumbel_scores(call, sample);
        store_class(out, sample, gumbel_winner(scores));
      } else {
        store_class(out, sample,
                    first_class_above(sums.data(), std::ssize(sums),
                                      uniform_at<double>(stream, sample) * sums.back()));
      }
    }
  });
}

void multinomial_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const Stream stream = multinomial_stream(call);
  const auto& options = call.options<MultinomialOptions>();
  const Index classes = call.inputs[0].dims()[1];
  if (options.algorithm != Algorithm::gumbel && classes <= kMostBatched &&
      options.num_samples <= kMostBatched) {
    const Index each = classes + options.num_samples;
    return context.for_chunks(call.inputs[0].dims()[0], items_per_chunk(each), [&](Range rows) {
      for_pieces(rows, 1024 / each, [&](Run run) {
        short_rows_cpu(call, stream, {run.first, run[run.count]}, out);
      });
    });
  }
  const auto inverse_cdf =
      call.inputs[0].dtype() == DType::float64 ? inverse_cdf_cpu<double> : inverse_cdf_cpu<float>;
  const auto draw = options.algorithm == Algorithm::gumbel ? gumbel_cpu : inverse_cdf;
  for_row_samples(call, context, [&](Index row, Range samples) { draw(call, stream, row, samples, out); });
}

}  // namespace fovea
