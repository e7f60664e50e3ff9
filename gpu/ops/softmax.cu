#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include "core/ops/softmax/kernels.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/interleaving.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {

// A group of threads holds a row in its registers, so that the logits are read once. A row that is too long
// for that, or long and strided, is read twice: to measure its parts, and then to finish them.
namespace {

enum class Stage { whole, measure, finish };

template <class Real>
struct alignas(sizeof(Real) == 4 ? 16 : 8) PartTotals {
  Real max;       ///< Finite for a part of nothing but -inf, so that it weighs 0.
  Real sum;       ///< Of exp(x - max).
  double pulled;  ///< Its terms can cancel. For softmax_grad, it is not yet divided by the sum.
};

// An infinite gradient times an exponential is NaN only where that is 0 in float64 too.
template <bool IsGradient, class Real>
FOVEA_DEVICE Real weight_of(Real shifted) {
  const Real weight = std::exp(shifted);
  if (!IsGradient || sizeof(Real) == 8) return weight;
  return shifted > kLeastExponent ? std::fmax(weight, std::numeric_limits<Real>::denorm_min()) : weight;
}

template <class Stored, bool IsGradient>
struct SoftmaxTensors {
  using Real = RealFor<Stored>;

  bool is_log;
  Values<Stored> logits;
  Values<Stored> grad;
  Values<Stored> out;

  // A block of 1024 threads has 64 registers for each.
  static constexpr int held_by_one_of(int threads) {
    return std::min<int>(threads == kBlockThreads ? 16 : 32, 32 / (sizeof(Real) / 4) / (IsGradient ? 2 : 1));
  }
};

template <class Stored, bool IsGradient, int Width, int Threads>
struct RowsKernel {
  using Real = RealFor<Stored>;
  using Share = Interleaving::Share;
  static constexpr int kThreads = Threads;
  static constexpr int kHeld = SoftmaxTensors<Stored, IsGradient>::held_by_one_of(Threads);
  struct Shared {};

  struct Held {
    Share share;
    Pack<Real, kHeld> x;
    Pack<Real, kHeld> g;
  };

  SoftmaxTensors<Stored, IsGradient> tensors;
  Interleaving shares;
  Divisor inner;
  int group;
  Stage stage;
  PartTotals<Real>* totals;  ///< Written for each part, or read for each row.

  // Calls `step(i)` for each held element, in fours, as far as any thread has one.
  template <class Step>
  FOVEA_DEVICE void for_held(Step step) const {
    FOVEA_UNROLL
    for (int first = 0; first < kHeld; first += 4) {
      if (first >= shares.most_packs() * Width) return;
      FOVEA_UNROLL
      for (int i = first; i < first + 4; ++i) step(i);
    }
  }

  // All loads come before any use, so that they overlap. What a thread lacks weighs nothing.
  FOVEA_DEVICE void fetch(Held& held) const {
    std::array<Pack<Stored, Width>, kHeld / Width> x{};
    std::array<Pack<Stored, Width>, kHeld / Width> g{};
    for_held([&](int i) {
      if (i % Width != 0 || i / Width >= held.share.count) return;
      const Index at = held.share.first + i / Width * shares.step();
      x[i / Width] = tensors.logits.template fetch<Width>(at);
      if (IsGradient) g[i / Width] = tensors.grad.template fetch<Width>(at);
    });
    for_held([&](int i) {
      held.x[i] = i / Width < held.share.count
                      ? tensors.logits.template widened<Real>(x[i / Width][i % Width])
                      : -std::numeric_limits<Real>::infinity();
      held.g[i] = tensors.grad.template widened<Real>(g[i / Width][i % Width]);
    });
  }

  // Leaves what the results are made from: the exponentials, or for log_softmax the shifted logits.
  FOVEA_DEVICE void weigh(Held& held, Real max, Real& sum, double& pulled) const {
    sum = 0;
    pulled = 0;
    for_held([&](int i) {
      const Real shifted = held.x[i] - max;
      const Real weight = weight_of<IsGradient>(shifted);
      held.x[i] = tensors.is_log && !IsGradient ? shifted : weight;
      sum += weight;
      if (IsGradient) pulled += held.g[i] * (tensors.is_log ? 1 : weight);
    });
  }

  FOVEA_DEVICE void write(Held& held, Real sum, double pulled) const {
    const Real total = sum > 0 ? sum : std::numeric_limits<Real>::quiet_NaN();
    const Real scale = 1 / total;
    if (IsGradient) {
      const double whole_pull = tensors.is_log ? pulled : pulled / total;
      // Huge gradients are taken on a smaller scale, so that only a result can overflow.
      const bool is_huge = sizeof(Real) == 4 && std::abs(whole_pull) >= kLargePull;
      const Real shrink = is_huge ? 0x1p-40F : 1;
      const Real restore = is_huge ? 0x1p40F : 1;
      const auto pull = static_cast<Real>(whole_pull * shrink);
      for_held([&](int i) {
        const Real grad = held.g[i] * shrink;
        held.x[i] =
            (tensors.is_log ? grad - held.x[i] * pull * scale : held.x[i] * (grad - pull) * scale) * restore;
      });
    } else if (tensors.is_log) {
      const Real log = std::log(total);
      for_held([&](int i) { held.x[i] -= log; });
    } else {
      for_held([&](int i) { held.x[i] *= scale; });
    }
    for_held([&](int i) {
      if (i % Width != 0 || i / Width >= held.share.count) return;
      Pack<Real, Width> pack;
      FOVEA_UNROLL
      for (int k = 0; k < Width; ++k) pack[k] = held.x[i + k];
      tensors.out.write(held.share.first + i / Width * shares.step(), pack);
    });
  }

  FOVEA_DEVICE void finish(Held& held) const {
    if (held.share.count == 0) return;
    const PartTotals<Real> row =
        load(totals + held.share.outer * inner.value() + inner.divide(held.share.number).remainder);
    PartTotals<Real> own;
    weigh(held, row.max, own.sum, own.pulled);
    write(held, row.sum, row.pulled);
  }

  FOVEA_DEVICE void operator()(ThreadBlock<Threads>& block, Shared& /*shared*/) const {
    // What was measured last is still in the cache.
    const Index first_thread =
        (stage == Stage::finish ? block.count() - 1 - block.index() : block.index()) * Threads;
    LocalOf<Threads, Held> held;
    block.each([&](int t) {
      held[t].share = shares.share_of(first_thread + t);
      fetch(held[t]);
      if (stage == Stage::finish) finish(held[t]);
    });
    if (stage == Stage::finish) return;
    LocalOf<Threads, Real> max;
    LocalOf<Threads, Real> sum;
    LocalOf<Threads, double> pulled;
    block.each([&](int t) {
      max[t] = std::numeric_limits<Real>::lowest();
      for_held([&](int i) { max[t] = std::fmax(max[t], held[t].x[i]); });
    });
    block.reduce(group, max, Larger());
    block.each([&](int t) { weigh(held[t], max[t], sum[t], pulled[t]); });
    block.reduce(group, sum, Plus());
    if (IsGradient) block.reduce(group, pulled, Plus());
    block.each([&](int t) {
      if (stage == Stage::whole) return write(held[t], sum[t], pulled[t]);
      // A part is a block's, or else one thread's.
      if ((t & (group - 1)) == 0 && first_thread + t < shares.threads())
        store(totals + (group == 1 ? first_thread + t : block.index()), {max[t], sum[t], pulled[t]});
    });
  }
};

// A part weighs an infinite gradient against its own maximum. Against the row's the weight may be 0, and the
// product NaN.
template <class Stored, bool IsGradient>
FOVEA_DEVICE double infinite_pull(const SoftmaxTensors<Stored, IsGradient>& tensors, RowGeometry rows,
                                  Index row, RealFor<Stored> max) {
  using Real = RealFor<Stored>;
  double pulled = 0;
  FOVEA_ROLLED
  for (Index i = 0, at = rows.row_start(row); i < rows.length; ++i, at += rows.inner)
    pulled +=
        tensors.grad.template at<double>(at) * weight_of<true>(tensors.logits.template at<Real>(at) - max);
  return pulled;
}

// From [outer, length, inner] parts to one for each of the tensors' `whole` rows.
template <class Stored, bool IsGradient, class Real>
DeviceArray<PartTotals<Real>> joined_parts(const SoftmaxTensors<Stored, IsGradient>& tensors,
                                           RowGeometry whole, DeviceArray<PartTotals<Real>> parts,
                                           RowGeometry rows) {
  constexpr int kTerms = 64 / sizeof(Real);
  if (rows.length == 1) return parts;
  const bool weighs_pull = IsGradient && !tensors.is_log;
  const Index lanes = ceil_div(rows.length, kTerms);
  const Interleaving shares(rows.outer, rows.length, rows.inner, lanes);
  const auto joined = DeviceArray<PartTotals<Real>>::of(shares.threads());
  launch_each(shares.threads(), [=, from = parts.data(), to = joined.data()] FOVEA_LAMBDA(Index thread) {
    const Interleaving::Share share = shares.share_of(thread);
    PartTotals<Real> all{std::numeric_limits<Real>::lowest(), 0, 0};
    std::array<PartTotals<Real>, kTerms> terms;
    FOVEA_UNROLL
    for (int i = 0; i < kTerms; ++i)
      terms[i] = i < share.count ? load(from + share.first + i * shares.step()) : all;
    FOVEA_UNROLL
    for (int i = 0; i < kTerms; ++i) all.max = std::fmax(all.max, terms[i].max);
    FOVEA_UNROLL
    for (int i = 0; i < kTerms; ++i) {
      const Real weight = weight_of<true>(terms[i].max - all.max);
      all.sum += terms[i].sum * weight;
      all.pulled += terms[i].pulled * (weighs_pull ? weight : 1);
    }
    if (weighs_pull && lanes == 1 && std::isinf(all.pulled))
      all.pulled = infinite_pull(tensors, whole, thread, all.max);
    store(to + thread, all);
  });
  return joined_parts(tensors, whole, joined, {rows.outer, lanes, rows.inner});
}

template <int Width, int Threads, class Stored, bool IsGradient>
void launch_rows(const SoftmaxTensors<Stored, IsGradient>& tensors, const RowGeometry& rows, Index group) {
  using Kernel = RowsKernel<Stored, IsGradient, Width, Threads>;
  const Index parts = ceil_div(rows.length, group * Kernel::kHeld);
  const Interleaving shares(rows.outer, rows.length, rows.inner, parts * group, Width);
  const auto run = [&](Stage stage, PartTotals<RealFor<Stored>>* totals) {
    launch_grid(Kernel{tensors, shares, Divisor(rows.inner), static_cast<int>(group), stage, totals},
                ceil_div(shares.threads(), Threads));
  };
  if (parts == 1) return run(Stage::whole, nullptr);
  const auto measured = DeviceArray<PartTotals<RealFor<Stored>>>::of(rows.rows() * parts);
  run(Stage::measure, measured.data());
  run(Stage::finish, joined_parts(tensors, rows, measured, {rows.outer, parts, rows.inner}).data());
}

template <int Width, class Tensors>
void softmax_in_packs(const Tensors& tensors, const RowGeometry& rows) {
  constexpr int kLargeBlock = 1024;
  // Within a warp, fewer elements for each thread keep its reads nearer to its neighbours'.
  constexpr Index kHeldInAWarp = 8;
  const auto group_for = [&](Index held) {
    return static_cast<Index>(std::bit_ceil<std::uint64_t>(ceil_div(rows.length, held)));
  };
  if (rows.inner > 1) return launch_rows<Width, kBlockThreads>(tensors, rows, 1);
  const Index group = std::max(group_for(Tensors::held_by_one_of(kBlockThreads)),
                               std::min<Index>(group_for(kHeldInAWarp), Index{kWarpThreads}));
  if constexpr (sizeof(typename Tensors::Real) == 4) {
    const Index large_group = group_for(Tensors::held_by_one_of(kLargeBlock));
    if (group > kBlockThreads && large_group <= kLargeBlock)
      return launch_rows<Width, kLargeBlock>(tensors, rows, large_group);
  }
  launch_rows<Width, kBlockThreads>(tensors, rows, std::min<Index>(group, Index{kBlockThreads}));
}

template <class Stored, bool IsGradient>
void softmax_of(const Launch& call, bool is_log) {
  const RowGeometry rows = row_geometry(call.signature);
  const DeviceTensor logits = as_operands(call.out.dtype, call.inputs[0]);
  const DeviceTensor grad = IsGradient ? as_operands(call.out.dtype, call.inputs[1]) : logits;
  const SoftmaxTensors<Stored, IsGradient> tensors{is_log, Values<Stored>(logits), Values<Stored>(grad),
                                                   Values<Stored>(call.out)};
  constexpr int kWidth = sizeof(Stored) == 8 ? 2 : 4;
  rows.inner == 1 && rows.length % kWidth == 0 ? softmax_in_packs<kWidth>(tensors, rows)
                                               : softmax_in_packs<1>(tensors, rows);
}

}  // namespace

void launch_softmax(const Launch& call) {
  const SoftmaxKind kind = softmax_kind(*call.signature.op);
  const bool is_log = kind == SoftmaxKind::log_softmax || kind == SoftmaxKind::log_softmax_grad;
  visit_floats(call.out.dtype, [&]<class Stored>(Stored) {
    is_gradient(kind) ? softmax_of<Stored, true>(call, is_log) : softmax_of<Stored, false>(call, is_log);
  });
}

Launchers softmax_launchers() {
  return {{"softmax", launch_softmax},
          {"softmax_grad", launch_softmax},
          {"log_softmax", launch_softmax},
          {"log_softmax_grad", launch_softmax}};
}

}  // namespace fovea::gpu
