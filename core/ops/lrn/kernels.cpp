#include "core/ops/lrn/kernels.h"

#include <cmath>
#include "core/ops/lrn/lrn.h"
#include "core/ops/lrn/lrn_simd.h"
#include "core/simd/arrays.h"
#include "core/tensor/layout.h"

namespace fovea {
namespace {

constexpr Index kTileElements = 2048;

// A window is the tail of one block plus the head of the next, so the time does not grow with its width and,
// unlike in a running sum, nothing is ever subtracted.
std::vector<double> window_sums(const std::vector<double>& terms, Index before, Index after) {
  const Index count = std::ssize(terms);
  const Index block = before + after + 1;
  std::vector<double> heads = terms;
  std::vector<double> tails = terms;
  for (Index i = 1; i < count; ++i) heads[i] += i % block == 0 ? 0 : heads[i - 1];
  for (Index i = count - 1; i > 0; --i) tails[i - 1] += i % block == 0 ? 0 : tails[i];
  std::vector<double> sums(count);
  for (Index i = 0; i < count; ++i) {
    const Index first = std::max<Index>(0, i - before);
    const Index last = std::min(count - 1, i + after);
    if (first / block != last / block) {
      sums[i] = tails[first] + heads[last];
    } else {
      sums[i] = first % block == 0 ? heads[last] : tails[first];
    }
  }
  return sums;
}

// Some pixels with all their channels: `rows` runs of `width` values, `stride` apart in the tensor.
struct TileShape {
  Index first;
  Index rows;
  Index width;
  Index stride;

  Index flat(Index i) const { return first + i / width * stride + i % width; }
};

template <class Real>
class TileWorker {
 public:
  TileWorker(const LrnProblem& problem, const std::vector<Real>& channel_of, TensorBuilder& out)
      : problem_(problem), channel_of_(channel_of), out_(out) {}

  void run(const TileShape& shape) {
    const Index count = shape.rows * shape.width;
    if (shape.rows > 1 && !problem_.grad && problem_.x.dtype() == dtype_of<Real>())
      return run_in_planes(shape);
    const bool in_place = shape.rows == 1 && out_.dtype() == dtype_of<Real>();
    if (!in_place) result_.resize(count);
    Real* result = in_place ? out_.data<Real>() + shape.first : result_.data();
    const simd::LrnTile<Real> tile{count,
                                   channel_of_.empty() ? shape.width : 1,
                                   channel_of_.empty() ? nullptr : channel_of_.data(),
                                   packed(problem_.x, shape, x_),
                                   packed(problem_.grad, shape, grad_),
                                   packed(problem_.y, shape, y_),
                                   result};
    if (simd::lrn_tile(problem_.rule, tile)) redo_in_float64(shape, result, shape.width);
    for (Index row = 0; !in_place && row < shape.rows; ++row) {
      write_values(out_, {shape.first + row * shape.stride, shape.width}, result + row * shape.width);
    }
  }

 private:
  void run_in_planes(const TileShape& shape) {
    const simd::LrnTile<Real> tile{.count = shape.rows * shape.width,
                                   .channel_step = shape.width,
                                   .x = problem_.x.data<Real>() + shape.first,
                                   .out = out_.data<Real>() + shape.first,
                                   .stride = shape.stride};
    if (simd::lrn_tile(problem_.rule, tile)) redo_in_float64(shape, tile.out, shape.stride);
  }

  static const Real* packed(const Tensor& tensor, const TileShape& shape, Scratch<Real>& scratch) {
    if (!tensor) return nullptr;
    if (shape.rows == 1) return floats_of(tensor, {shape.first, shape.width}, scratch);
    scratch.resize(shape.rows * shape.width);
    for (Index row = 0; row < shape.rows; ++row)
      read_values(tensor, {shape.first + row * shape.stride, shape.width}, &scratch[row * shape.width]);
    return scratch.data();
  }

  // Only the flagged elements change, so a result never depends on values outside its window.
  void redo_in_float64(const TileShape& shape, Real* result, Index row_stride) const {
    const Index channels = problem_.rule.channels;
    const Index step = channel_of_.empty() ? row_stride : 1;
    for (Index pixel = 0; pixel < shape.rows * shape.width / channels; ++pixel) {
      const Run run{channel_of_.empty() ? pixel : pixel * channels, channels, step};
      std::optional<LrnPixel> exact;
      for (Index c = 0; c < channels; ++c) {
        if (std::isfinite(result[run[c]])) continue;
        if (!exact) exact.emplace(problem_, problem_.channels_at(shape.flat(run.first)));
        result[run[c]] = static_cast<Real>(exact->result[c]);
      }
    }
  }

  const LrnProblem& problem_;
  const std::vector<Real>& channel_of_;
  TensorBuilder& out_;
  Scratch<Real> x_;
  Scratch<Real> grad_;
  Scratch<Real> y_;
  Scratch<Real> result_;
};

template <class Real>
void lrn_by_tiles(const LrnProblem& problem, TensorBuilder& out, const Context& context) {
  const ImageGeometry& in = problem.geometry;
  const bool planar = in.channel_stride() > 1 && in.channels > 1;
  // Channels-last pixels follow one another through the whole batch; planar ones only through an image.
  const Index span = planar ? in.height * in.width : out.size() / in.channels;
  const Index pixels = std::min(span, std::max<Index>(planar ? 512 : 1, kTileElements / in.channels));
  const Index tiles_per_span = ceil_div(span, pixels);
  std::vector<Real> channel_of(planar ? 0 : pixels * in.channels + simd::kMostLanes);
  for (Index i = 0; i < std::ssize(channel_of); ++i) channel_of[i] = static_cast<Real>(i % in.channels);

  context.for_chunks(
      (planar ? in.images : 1) * tiles_per_span, 4 * items_per_chunk(pixels * in.channels), [&](Range tiles) {
        TileWorker<Real> worker(problem, channel_of, out);
        for (Index tile = tiles.start; tile < tiles.stop; ++tile) {
          const Index first = tile % tiles_per_span * pixels;
          const Index count = std::min(pixels, span - first);
          worker.run(
              planar ? TileShape{tile / tiles_per_span * in.image_size() + first, in.channels, count, span}
                     : TileShape{first * in.channels, 1, count * in.channels, 0});
        }
      });
}

void lrn_by_pixels(const LrnProblem& problem, TensorBuilder& out, const Context& context) {
  const ImageGeometry& in = problem.geometry;
  const Index plane = in.height * in.width;
  context.for_chunks(in.images * plane, items_per_chunk(in.channels), [&](Range pixels) {
    for (Index pixel = pixels.start; pixel < pixels.stop; ++pixel) {
      const Run channels = problem.channels_at(in.flat({pixel / plane, 0, pixel % plane}));
      write_values(out, channels, LrnPixel(problem, channels).result.data());
    }
  });
}

}  // namespace

ImageGeometry lrn_geometry(const Signature& signature) {
  return image_geometry(signature.spec(signature.op->main_input()).shape,
                        signature.options<LrnOptions>().layout.value());
}

LrnRule lrn_rule(const Signature& signature) {
  const auto& options = signature.options<LrnOptions>();
  const bool tf = options.convention == LrnConvention::tf;
  const Index size = tf ? 2 * options.depth_radius.value() + 1 : options.size.value();
  const Index before = options.convention == LrnConvention::torch ? size / 2 : (size - 1) / 2;
  const Index channels = lrn_geometry(signature).channels;
  const Index farthest = std::max<Index>(0, channels - 1);
  return {channels,
          std::min(before, farthest),
          std::min(size - 1 - before, farthest),
          options.alpha.value() / (tf ? 1 : static_cast<double>(size)),
          options.bias,
          options.beta.value()};
}

LrnProblem::LrnProblem(const Call& call)
    : rule(lrn_rule(call)), geometry(lrn_geometry(call)), x(call.inputs[call.op->main_input()]) {
  if (call.op->forward.empty()) return;
  grad = call.inputs[kLrnGrad];
  y = call.inputs[kLrnOutput];
}

Run LrnProblem::channels_at(Index flat) const {
  const Index stride = geometry.channel_stride();
  return {flat - flat / stride % geometry.channels * stride, geometry.channels, stride};
}

LrnPixel::LrnPixel(const LrnProblem& problem, Run channels)
    : x(read_operands(problem.x, channels)), s(x.size()), y(x.size()) {
  const LrnRule& rule = problem.rule;
  std::vector<double> terms(x.size());
  for (Index c = 0; c < channels.count; ++c) terms[c] = x[c] * x[c];
  sum_of_squares = window_sums(terms, rule.before, rule.after);
  std::vector<double> scale(x.size());
  for (Index c = 0; c < channels.count; ++c) {
    s[c] = rule.base(sum_of_squares[c]);
    scale[c] = rule.scale(s[c]);
    y[c] = problem.y ? operand(problem.y, channels[c]) : x[c] * scale[c];
  }
  result = y;
  if (!problem.grad) return;
  g = read_operands(problem.grad, channels);
  for (Index c = 0; c < channels.count; ++c) terms[c] = g[c] * y[c] / s[c];
  pull = window_sums(terms, rule.after, rule.before);
  for (Index c = 0; c < channels.count; ++c) result[c] = rule.gradient(g[c], scale[c], x[c], pull[c]);
}

void lrn_reference(const Call& call, TensorBuilder& out, const Context& context) {
  lrn_by_pixels(LrnProblem(call), out, context);
}

void lrn_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const LrnProblem problem(call);
  const bool is_wide = out.dtype() == DType::float64;
  if (problem.rule.suits_floats())
    return (is_wide ? lrn_by_tiles<double> : lrn_by_tiles<float>)(problem, out, context);
  // The tiles sum each window afresh. Where the base is a difference or its power is high, they need digits
  // to spare.
  const bool is_benign = problem.rule.a >= 0 && problem.rule.bias >= 0 && std::abs(problem.rule.beta) <= 32;
  const bool suits_doubles = (!is_wide || is_benign) && problem.rule.before + problem.rule.after <= 512;
  (suits_doubles ? lrn_by_tiles<double> : lrn_by_pixels)(problem, out, context);
}

}  // namespace fovea
