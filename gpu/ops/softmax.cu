#include "core/base/accurate_sum.h"
#include "core/ops/softmax/kernels.h"
#include "gpu/kernels/access.h"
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
      block.template reduce<Group>(max, Larger());
      block.each([&](int t) {
        for_quads(item, t, [&](int k, Index, Index) {
          FOVEA_UNROLL
          for (int i = 0; i < 4; ++i) sum[t] += std::exp(x[t][k][i] - max[t]);
        });
      });
      block.template reduce<Group>(sum, Plus());
      if (is_gradient(p.kind)) {
        block.each([&](int t) {
          for_quads(item, t, [&](int k, Index first, Index count) {
            const Quad<Real> g = p.grad.quad<Real>(first, count);
            FOVEA_UNROLL
            for (int i = 0; i < 4; ++i) pulled[t] += p.pull<Real>({max[t], sum[t], 0}, x[t][k][i], g[i]);
          });
        });
        block.template reduce<Group>(pulled, Plus());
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

// Reads each row once a pass. With a group of one, adjacent threads take adjacent strided rows; with a whole
// block, they share one row that is too long to hold.
template <class Real, int Group>
struct StreamedRowKernel : PlainKernel {
  static constexpr int kRowsPerBlock = kThreads / Group;

  SoftmaxProblem p;

  template <class Step>
  FOVEA_DEVICE void for_elements(Index item, int thread, Step step) const {
    const Index row = item * kRowsPerBlock + thread / Group;
    if (row >= p.rows.rows()) return;
    const Division place = p.inner.divide(row);
    const Index start = place.quotient * p.rows.length * p.rows.inner + place.remainder;
    for (Index i = thread % Group; i < p.rows.length; i += Group) step(start + i * p.rows.inner);
  }

  template <class Term>
  FOVEA_DEVICE void add_up(Team& block, Index item, Local<double>& total, Term term) const {
    block.each([&](int t) {
      AccurateSum sum;
      for_elements(item, t, [&](Index flat) { sum.add(term(t, flat)); });
      total[t] = sum.value();
    });
    if constexpr (Group > 1) block.reduce<Group>(total, Plus());
  }

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    for (Index item = block.index(); item * kRowsPerBlock < p.rows.rows(); item += block.count()) {
      Local<Real> max;
      Local<double> sum;
      Local<double> pulled;
      block.each([&](int t) {
        max[t] = -std::numeric_limits<Real>::infinity();
        pulled[t] = 0;
        for_elements(item, t, [&](Index flat) { max[t] = std::fmax(max[t], p.logits.at<Real>(flat)); });
      });
      if constexpr (Group > 1) block.reduce<Group>(max, Larger());
      add_up(block, item, sum, [&](int t, Index flat) { return std::exp(p.logits.at<Real>(flat) - max[t]); });
      if (is_gradient(p.kind)) {
        add_up(block, item, pulled, [&](int t, Index flat) {
          return p.pull<Real>({max[t], static_cast<Real>(sum[t]), 0}, p.logits.at<Real>(flat),
                              p.grad.at<Real>(flat));
        });
      }
      block.each([&](int t) {
        const RowTotals<Real> totals{max[t], static_cast<Real>(sum[t]), static_cast<Real>(pulled[t])};
        for_elements(item, t, [&](Index flat) {
          p.out.put(flat, totals.result(p.kind, p.logits.at<Real>(flat),
                                        is_gradient(p.kind) ? p.grad.at<Real>(flat) : 0));
        });
      });
    }
  }
};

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
  const RowGeometry& rows = problem.rows;
  if (rows.inner > 1 && (rows.length < kBlockThreads || rows.rows() >= rows.length)) {
    launch(StreamedRowKernel<Real, 1>{{}, problem}, ceil_div(rows.rows(), kBlockThreads));
  } else {
    launch(StreamedRowKernel<Real, kBlockThreads>{{}, problem}, rows.rows());
  }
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
