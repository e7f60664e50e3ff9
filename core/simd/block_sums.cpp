#include "core/simd/block_sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/block_sums.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Real>
void add_rows_kernel(const Real* from, const RowSteps& given, double weight, double* sums) {
  const RowSteps steps = given;
  const Doubles factor = splat<double>(weight);
  for (Index row = 0; row < steps.rows; ++row, from += steps.from, sums += steps.to) {
    for_vectors<double>(steps.width, [&](Index i, auto at) HWY_ATTR {
      at.store(at.load(sums + i) + factor * at.widened(from + i), sums + i);
    });
  }
}
FOVEA_INSTANCES(add_rows_kernel)

template <class Real>
void sum_down_kernel(const Real* from, Index blocks, Index rows, Index width, double weight, bool continues,
                     double* sums) {
  const Doubles factor = splat<double>(weight);
  for (Index block = 0; block < blocks; ++block, from += rows * width, sums += width) {
    for_vectors<double>(width, [&](Index i, auto at) HWY_ATTR {
      Doubles sum = continues ? at.load(sums + i) : hn::Zero(kDoubles);
      for (Index row = 0; row < rows; ++row) sum += factor * at.widened(from + row * width + i);
      at.store(sum, sums + i);
    });
  }
}
FOVEA_INSTANCES(sum_down_kernel)

// `Depth` is 0 for any number.
template <Index Depth>
void sum_pairs_of(const double* HWY_RESTRICT values, Index pairs, Index any_depth,
                  double* HWY_RESTRICT sums) {
  const Index depth = Depth > 0 ? Depth : any_depth;
  for (Index pair = 0; pair < pairs; ++pair) {
    for (Index c = 0; c < depth; ++c)
      sums[pair * depth + c] = values[2 * pair * depth + c] + values[(2 * pair + 1) * depth + c];
  }
}

void sum_pairs_kernel(const double* values, Index pairs, Index depth, double* sums) {
  (depth == 1 ? sum_pairs_of<1> : (depth == 3 ? sum_pairs_of<3> : sum_pairs_of<0>))(values, pairs, depth,
                                                                                    sums);
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

FOVEA_EXPORT_INSTANCES(add_rows_kernel)
FOVEA_EXPORT_INSTANCES(sum_down_kernel)
HWY_EXPORT(sum_pairs_kernel);

template <class Real>
void add_rows(const Real* from, const RowSteps& steps, double weight, double* sums) {
  add_rows_kernel<Real>()(from, steps, weight, sums);
}
template void add_rows(const float*, const RowSteps&, double, double*);
template void add_rows(const double*, const RowSteps&, double, double*);

template <class Real>
void sum_down(const Real* from, Index blocks, Index rows, Index width, double weight, bool continues,
              double* sums) {
  sum_down_kernel<Real>()(from, blocks, rows, width, weight, continues, sums);
}
template void sum_down(const float*, Index, Index, Index, double, bool, double*);
template void sum_down(const double*, Index, Index, Index, double, bool, double*);

void sum_pairs(const double* values, Index pairs, Index depth, double* sums) {
  HWY_DYNAMIC_DISPATCH(sum_pairs_kernel)(values, pairs, depth, sums);
}

}  // namespace fovea::simd
#endif
