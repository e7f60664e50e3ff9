#include "core/ops/pointwise/pointwise_math.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {
namespace {

template <class Real>
void softsign_in(Floats features, Floats gradients, Floats out, Index size) {
  launch_each(ceil_div(size, 4), [=] FOVEA_LAMBDA(Index quad) {
    const Index first = 4 * quad;
    Quad<Real> values = features.quad<Real>(first, size - first);
    const Quad<Real> grad = gradients.quad<Real>(first, gradients.exists() ? size - first : 0);
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i)
      values[i] = gradients.exists() ? softsign_grad_of(grad[i], values[i]) : softsign_of(values[i]);
    out.put_quad(first, size - first, values);
  });
}

// Each piece has its own sum, so the result depends on the size alone and not on the card.
constexpr Index kQuadsPerThread = 16;
constexpr Index kLossPiece = 4 * kQuadsPerThread * kBlockThreads;

struct SquaresKernel : PlainKernel {
  Floats t;
  Index size;
  double* piece_sums;
  bool is_wide;

  // No term passes through more than eight roundings, which leaves float well within the tolerance.
  template <class Real>
  FOVEA_DEVICE Real share_of(Index piece, int thread, Real& largest) const {
    Quad<Real> sums{};
    FOVEA_UNROLL
    for (Index k = 0; k < kQuadsPerThread; ++k) {
      const Index first = piece * kLossPiece + 4 * (k * kThreads + thread);
      Quad<Real> values = t.quad<Real>(first, size - first);
      FOVEA_UNROLL
      for (int i = 0; i < 4; ++i) {
        largest = std::fmax(largest, std::abs(values[i]));
        values[i] *= values[i] * Real{0.5};
      }
      sums[static_cast<int>(k % 4)] += (values[0] + values[1]) + (values[2] + values[3]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  // float64 only where the squares would leave float's range.
  FOVEA_DEVICE double share_of(Index piece, int thread) const {
    float largest = 0;
    const float quick = is_wide ? 0 : share_of(piece, thread, largest);
    if (!is_wide && (largest == 0 || (largest > 1e-12F && largest < 1e17F))) return quick;
    double unused = 0;
    return share_of(piece, thread, unused);
  }

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    for (Index piece = block.index(); piece * kLossPiece < size; piece += block.count()) {
      Local<double> sum;
      block.each([&](int thread) { sum[thread] = share_of(piece, thread); });
      block.reduce(kThreads, sum, Plus());
      block.each([&](int thread) {
        if (thread == 0) store(piece_sums + piece, sum[thread]);
      });
    }
  }
};

struct TotalKernel : PlainKernel {
  const double* terms;
  Index count;
  Floats out;

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    Local<double> sum;
    block.each([&](int thread) {
      sum[thread] = 0;
      for (Index i = thread; i < count; i += kThreads) sum[thread] += load(terms + i);
    });
    block.reduce(kThreads, sum, Plus());
    block.each([&](int thread) {
      if (thread == 0) out.put(0, sum[thread]);
    });
  }
};

}  // namespace

void launch_softsign(const Launch& call) {
  const DeviceTensor features = as_floating(call.inputs.back());
  const DeviceTensor gradients = call.inputs.size() == 2 ? as_floating(call.inputs[0]) : DeviceTensor();
  const auto softsign = call.out.dtype == DType::float64 ? softsign_in<double> : softsign_in<float>;
  softsign(Floats(features), Floats(gradients), Floats(call.out), call.out.size);
}

void launch_l2_loss(const Launch& call) {
  const DeviceTensor t = as_floating(call.inputs[0]);
  const Index pieces = ceil_div(t.size, kLossPiece);
  const auto sums = DeviceArray<double>::of(pieces);
  launch(SquaresKernel{{}, Floats(t), t.size, sums.data(), t.dtype == DType::float64}, pieces);
  launch(TotalKernel{{}, sums.data(), pieces, Floats(call.out)}, 1);
}

Launchers pointwise_launchers() {
  return {{"softsign", launch_softsign}, {"softsign_grad", launch_softsign}, {"l2_loss", launch_l2_loss}};
}

}  // namespace fovea::gpu
