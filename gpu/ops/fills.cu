#include "core/ops/random/counted_draws.h"
#include "core/ops/random/distribution.h"
#include "core/ops/random/generator_fills.h"
#include "core/ops/random/random.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {
namespace {

FOVEA_RARE Quad<float> settled_truncated_group(const Stream& stream, Index group) {
  Quad<float> values;
  truncated_group<float, double>(stream, group, values.lanes.data());
  return values;
}

// Float ln, sin and cos are near enough, except to decide a candidate next to the bound.
FOVEA_DEVICE Quad<float> quick_truncated_group(const Stream& stream, Index group) {
  Quad<float> values{};
  bool doubtful = false;
  draw_truncated_group<float>(stream, group, [&](Index, float value, int slot) {
    doubtful |= std::abs(std::abs(value) - kTruncationBound) < kTruncationDoubt;
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) values[i] = i == slot ? value : values[i];
  });
  return doubtful ? settled_truncated_group(stream, group) : values;
}

template <Distribution Kind, class Real>
FOVEA_DEVICE Quad<Real> drawn_quad(const Stream& stream, Index quad, bool half) {
  if constexpr (Kind == Distribution::truncated_normal && sizeof(Real) == 4) {
    return quick_truncated_group(stream, quad);
  } else {
    Quad<Real> values;
    FOVEA_UNROLL
    for (int i = 0; i < 4; i += kPerBlock<Real>)
      draw_group(Kind, stream, (4 * quad + i) / kPerBlock<Real>, half, &values[i]);
    return values;
  }
}

template <Distribution Kind, class Real>
void fill_in(const Launch& call) {
  const auto& seed = call.signature.options<RandomOptions>().seed;
  const Stream stream = make_stream(seed[0], seed[1]);
  const Floats out(call.out);
  const Index size = call.out.size;
  const bool half = call.out.dtype == DType::float16;
  launch_each(ceil_div(size, 4), [=] FOVEA_LAMBDA(Index quad) {
    out.put_quad(4 * quad, size - 4 * quad, drawn_quad<Kind, Real>(stream, quad, half));
  });
}

template <class Real>
void fill_as_jax(const Launch& call, const DrawPlan& plan) {
  launch_each(ceil_div(plan.count, 4), [plan, out = Floats(call.out)] FOVEA_LAMBDA(Index quad) {
    Quad<Real> values;
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) values[i] = jax_value<Real>(plan.seed, 4 * quad + i, plan.is_normal);
    out.put_quad(4 * quad, plan.count - 4 * quad, values);
  });
}

// One thread stands for one round of a thread of PyTorch's, whichever card this is.
template <bool IsNormal>
void fill_as_card(const Launch& call, const DrawPlan& plan) {
  launch_each(
      ceil_div(plan.count, 4 * plan.threads()) * plan.threads(),
      [plan, threads = Divisor(plan.threads()), out = call.out.data<float>()] FOVEA_LAMBDA(Index i) {
        const auto [round, thread] = threads.divide(i);
        const Block words = card_words(plan.seed, round, thread);
        const std::array pairs = {card_pair<float>(words, 0, IsNormal), card_pair<float>(words, 2, IsNormal)};
        Index element = 4 * (i - thread) + thread;
        FOVEA_UNROLL
        for (int lane = 0; lane < 4; ++lane, element += threads.value()) {
          if (element < plan.count) store(out + element, pairs[lane / 2][lane % 2]);
        }
      });
}

void launch_generator(const Launch& call, const DrawPlan& plan) {
  if (plan.generator == Generator::torch_cuda)
    return plan.is_normal ? fill_as_card<true>(call, plan) : fill_as_card<false>(call, plan);
  if (plan.generator == Generator::jax)
    return plan.is_wide ? fill_as_jax<double>(call, plan) : fill_as_jax<float>(call, plan);
  // The others are sequential by nature.
  TensorBuilder drawn(call.signature.output, "shape");
  draw_in_bulk(plan, drawn, call.context);
  upload(call.out.memory.get(), drawn.bytes(), plan.count * size_of(call.out.dtype), call.context);
}

template <Distribution Kind>
void launch_fill(const Launch& call) {
  if (const DrawPlan plan = draw_plan(call.signature, Kind == Distribution::normal);
      plan.generator != Generator::tf)
    return launch_generator(call, plan);
  call.out.dtype == DType::float64 ? fill_in<Kind, double>(call) : fill_in<Kind, float>(call);
}

}  // namespace

Launchers fills_launchers() {
  return {{"stateless_random_uniform", launch_fill<Distribution::uniform>},
          {"stateless_random_normal", launch_fill<Distribution::normal>},
          {"stateless_truncated_normal", launch_fill<Distribution::truncated_normal>}};
}

}  // namespace fovea::gpu
