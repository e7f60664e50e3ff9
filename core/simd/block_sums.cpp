#include "core/simd/block_sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/block_sums.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <class Real>
void add_rows_kernel(const Real* from, const RowSteps& given, double weight, double* sums, RowBlocks blocks) {
  const RowSteps steps = given;
  const Doubles factor = splat<double>(weight);
  Index rows = blocks.rows - blocks.missing;
  for (Index left = steps.rows; left > 0;
       left -= rows, from += rows * steps.from, rows = blocks.rows, sums += steps.to) {
    rows = std::min(rows, left);
    for_vectors<double>(steps.width, [&](Index i, auto at) HWY_ATTR {
      Doubles sum = at.load(sums + i) + factor * at.widened(from + i);
      for (Index row = 1; row < rows; ++row) sum += factor * at.widened(from + row * steps.from + i);
      at.store(sum, sums + i);
    });
  }
}
FOVEA_INSTANCES(add_rows_kernel)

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

HWY_EXPORT(sum_pairs_kernel);

template <class Real>
void add_rows(const Real* from, const RowSteps& steps, double weight, double* sums, RowBlocks blocks) {
  add_rows_kernel<Real>()(from, steps, weight, sums, blocks);
}
template void add_rows(const float*, const RowSteps&, double, double*, RowBlocks);
template void add_rows(const double*, const RowSteps&, double, double*, RowBlocks);

void sum_pairs(const double* values, Index pairs, Index depth, double* sums) {
  HWY_DYNAMIC_DISPATCH(sum_pairs_kernel)(values, pairs, depth, sums);
}

}  // namespace fovea::simd
#endif
