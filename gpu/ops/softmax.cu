#include "core/ops/softmax/kernels.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/divisor.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {
namespace {

struct SoftmaxProblem {
  SoftmaxKind kind;
  RowGeometry rows;
  Divisor inner;
  Floats logits;
  Floats grad;
  Floats out;

  template <class Real>
  FOVEA_DEVICE Real pull(const RowTotals<Real>& totals, Real x, Real g) const {
    return kind == SoftmaxKind::softmax_grad ? g * totals.probability(x) : g;
  }
};

// A group of threads holds a whole row in registers, so that the logits are read once. Groups within a warp
// serve short rows, and a whole block serves long ones.
template <class Real, int Group, int Quads>
struct HeldRowKernel {
  static constexpr int kThreads = std::max(Group, kBlockThreads);
  static constexpr int kRowsPerBlock = kThreads / Group;
  static constexpr Index kLongestRow = Index{4} * Quads * Group;
  struct Shared {};

  SoftmaxProblem p;

  // Calls `step(k, first, count)` for each quad of the row that the thread holds.
  template <class Step>
  FOVEA_DEVICE void for_quads(Index item, int thread, Step step) const {
    const Index row = item * kRowsPerBlock + thread / Group;
    FOVEA_UNROLL
    for (int k = 0; k < Quads; ++k) {
      const int position = 4 * (k * Group + thread % Group);
      if (row < p.rows.outer && position < p.rows.length)
        step(k, row * p.rows.length + position, p.rows.length - position);
    }
  }

  FOVEA_DEVICE void operator()(ThreadBlock<kThreads>& block, Shared& /*shared*/) const {
    constexpr Real kLowest = -std::numeric_limits<Real>::infinity();
    for (Index item = block.index(); item * kRowsPerBlock < p.rows.outer; item += block.count()) {
      LocalOf<kThreads, std::array<Quad<Real>, Quads>> x;
      LocalOf<kThreads, Real> max;
      LocalOf<kThreads, Real> sum;
      LocalOf<kThreads, Real> pulled;
      block.each([&](int t) {
        max[t] = kLowest;
        sum[t] = pulled[t] = 0;
        for_quads(item, t, [&](int k, Index first, Index count) {
          x[t][k] = p.logits.quad<Real>(first, count, kLowest);
        });
        for_quads(item, t, [&](int k, Index, Index) {
          max[t] = std::fmax(std::fmax(std::fmax(x[t][k][0], x[t][k][1]), std::fmax(x[t][k][2], x[t][k][3])),
                             max[t]);
        });
      });
      block.reduce(Group, max, Larger());
      block.each([&](int t) {
        for_quads(item, t, [&](int k, Index, Index) {
          FOVEA_UNROLL
          for (int i = 0; i < 4; ++i) sum[t] += std::exp(x[t][k][i] - max[t]);
        });
      });
      block.reduce(Group, sum, Plus());
      if (is_gradient(p.kind)) {
        block.each([&](int t) {
          for_quads(item, t, [&](int k, Index first, Index count) {
            const Quad<Real> g = p.grad.quad<Real>(first, count);
            FOVEA_UNROLL
            for (int i = 0; i < 4; ++i) pulled[t] += p.pull<Real>({max[t], sum[t], 0}, x[t][k][i], g[i]);
          });
        });
        block.reduce(Group, pulled, Plus());
      }
      block.each([&](int t) {
        const RowTotals<Real> totals{max[t], sum[t], pulled[t]};
        for_quads(item, t, [&](int k, Index first, Index count) {
          Quad<Real> result = p.grad.quad<Real>(first, is_gradient(p.kind) ? count : 0);
          FOVEA_UNROLL
          for (int i = 0; i < 4; ++i) result[i] = totals.result(p.kind, x[t][k][i], result[i]);
          p.out.put_quad(first, count, result);
        });
      });
    }
  }
};

// Rows that are strided, or too long to hold, are cut into parts that one thread each sums, and so on upward.
// Part k of P takes elements k, k + P and so on, so that adjacent threads read adjacent values.
constexpr Index kTermsOfPart = 32;

template <class Real>
struct PartTotals {
  Real max;
  Real sum;
  double pulled;  ///< Its terms can cancel. For softmax_grad, it is not yet divided by the sum.
};

// `totals_at(flat)` reads one of [outer, length, inner], and gives [outer, parts, inner].
template <class Real, class Pull, class TotalsAt>
DeviceArray<PartTotals<Real>> sum_parts(SoftmaxKind kind, RowGeometry rows, TotalsAt totals_at) {
  const Divisor step(ceil_div(rows.length, kTermsOfPart) * rows.inner);
  auto parts = DeviceArray<PartTotals<Real>>::of(rows.outer * step.value());
  launch_each(rows.outer * step.value(), [=, out = parts.data()] FOVEA_LAMBDA(Index i) {
    const Division place = step.divide(i);
    const Index start = place.quotient * rows.length * rows.inner;
    const Range own{start + place.remainder, start + rows.length * rows.inner};
    // Finite, so that a part of nothing but -inf weighs 0.
    Real max = std::numeric_limits<Real>::lowest();
    for (Index at = own.start; at < own.stop; at += step.value()) max = std::fmax(max, totals_at.max(at));
    Real sum = 0;
    Pull pulled = 0;
    Pull lost = 0;
    for (Index at = own.start; at < own.stop; at += step.value()) {
      const Real share = std::exp(totals_at.max(at) - max);
      sum += totals_at.sum(at) * share;
      if (!is_gradient(kind)) continue;
      const Pull term = totals_at.pulled(at) * (kind == SoftmaxKind::softmax_grad ? share : 1);
      const Pull next = pulled + term;
      lost += std::abs(pulled) >= std::abs(term) ? (pulled - next) + term : (term - next) + pulled;
      pulled = next;
    }
    store(out + i, {max, sum, std::isfinite(pulled) ? double{pulled} + lost : pulled});
  });
  return parts;
}

template <class Real>
struct FromLogits {
  Floats logits;
  Floats grad;

  FOVEA_DEVICE Real max(Index at) const { return logits.at<Real>(at); }
  FOVEA_DEVICE Real sum(Index /*at*/) const { return 1; }
  FOVEA_DEVICE Real pulled(Index at) const { return grad.at<Real>(at); }
};

template <class Real>
struct FromParts {
  const PartTotals<Real>* parts;

  FOVEA_DEVICE Real max(Index at) const { return load(parts + at).max; }
  FOVEA_DEVICE Real sum(Index at) const { return load(parts + at).sum; }
  FOVEA_DEVICE double pulled(Index at) const { return load(parts + at).pulled; }
};

template <class Real>
void softmax_by_parts(const SoftmaxProblem& p) {
  auto parts = sum_parts<Real, Real>(p.kind, p.rows, FromLogits<Real>{p.logits, p.grad});
  for (Index length = ceil_div(p.rows.length, kTermsOfPart); length > 1;
       length = ceil_div(length, kTermsOfPart))
    parts =
        sum_parts<Real, double>(p.kind, {p.rows.outer, length, p.rows.inner}, FromParts<Real>{parts.data()});
  const auto totals = DeviceArray<RowTotals<Real>>::of(p.rows.rows());
  launch_each(
      p.rows.rows(), [kind = p.kind, from = parts.data(), to = totals.data()] FOVEA_LAMBDA(Index row) {
        const PartTotals<Real> whole = load(from + row);
        const Real sum = whole.sum > 0 ? whole.sum : std::numeric_limits<Real>::quiet_NaN();
        store(to + row, {whole.max, sum,
                         static_cast<Real>(whole.pulled) / (kind == SoftmaxKind::softmax_grad ? sum : 1)});
      });
  launch_each(p.rows.rows() * p.rows.length,
              [p, length = Divisor(p.rows.length), from = totals.data()] FOVEA_LAMBDA(Index flat) {
                const Division line = p.inner.divide(flat);
                const RowTotals<Real> row =
                    load(from + length.divide(line.quotient).quotient * p.rows.inner + line.remainder);
                p.out.put(flat, row.result(p.kind, p.logits.at<Real>(flat),
                                           is_gradient(p.kind) ? p.grad.at<Real>(flat) : 0));
              });
}

template <class Kernel>
bool launch_if_held(const SoftmaxProblem& problem) {
  if (problem.rows.inner > 1 || problem.rows.length > Kernel::kLongestRow) return false;
  launch(Kernel{problem}, ceil_div(problem.rows.outer, Kernel::kRowsPerBlock));
  return true;
}

template <class Real>
void softmax_in(const SoftmaxProblem& problem) {
  if (launch_if_held<HeldRowKernel<Real, 4, 1>>(problem) ||
      launch_if_held<HeldRowKernel<Real, kWarpThreads, 1>>(problem) ||
      launch_if_held<HeldRowKernel<Real, kWarpThreads, 4>>(problem) ||
      launch_if_held<HeldRowKernel<Real, kBlockThreads, 4>>(problem)) {
    return;
  }
  if constexpr (sizeof(Real) == 4) {
    if (launch_if_held<HeldRowKernel<Real, 1024, 8>>(problem)) return;
  }
  softmax_by_parts<Real>(problem);
}

}  // namespace

void launch_softmax(const Launch& call) {
  const SoftmaxKind kind = softmax_kind(*call.signature.op);
  const RowGeometry rows = row_geometry(call.signature);
  const DeviceTensor logits = as_floating(call.inputs[0]);
  const DeviceTensor grad = is_gradient(kind) ? as_floating(call.inputs[1]) : DeviceTensor();
  const SoftmaxProblem problem{kind,           rows,         Divisor(rows.inner),
                               Floats(logits), Floats(grad), Floats(call.out)};
  call.out.dtype == DType::float64 ? softmax_in<double>(problem) : softmax_in<float>(problem);
}

Launchers softmax_launchers() {
  return {{"softmax", launch_softmax},
          {"softmax_grad", launch_softmax},
          {"log_softmax", launch_softmax},
          {"log_softmax_grad", launch_softmax}};
}

}  // namespace fovea::gpu
