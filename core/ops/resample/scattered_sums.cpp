#include "core/ops/resample/scattered_sums.h"

#include <algorithm>
#include "core/sampling/band_sums.h"
#include "core/tensor/operands.h"

namespace fovea {

namespace {

// Both are sums of one term an axis.
struct Source {
  Index flat = 0;
  Index along_free = 0;

  Source operator+(Source other) const { return {flat + other.flat, along_free + other.along_free}; }
};

struct SourceTerms {
  std::vector<std::vector<Source>> by_axis;
  Dims reaches;  // The largest flat sum from each axis on.

  explicit SourceTerms(const PeriodicGeometry& geometry)
      : by_axis(geometry.rank), reaches(geometry.rank + 1, 0) {
    const IndexMap map = geometry.map();
    Index stride = 1;
    for (int axis = map.rank - 1; axis >= 0; stride *= map.axes[axis--].extent) {
      for (Index i = 0; i < map.axes[axis].extent; ++i)
        by_axis[axis].push_back({map.axes[axis].offset(i), geometry.free_position(i * stride)});
      reaches[axis] = reaches[axis + 1] + std::ranges::max(by_axis[axis], {}, &Source::flat).flat;
    }
  }

  // Whether a band of so many sums has to look at only a few of the values.
  bool are_local(Index sums) const {
    const auto leading = std::ranges::find_if(by_axis, [](const auto& axis) { return axis.size() > 1; });
    return leading != by_axis.end() && reaches[leading - by_axis.begin() + 1] <= sums &&
           std::ssize(*leading) <= sums;
  }
};

// Adds the values whose sources lie in one band of the output, and in one stretch of the free axis.
template <class Real>
struct SourceWalk {
  const SourceTerms& terms;
  const Real* values;
  Range band;
  Range stretch;
  double* sums;

  void add(std::size_t axis, Index number, Source base) const {
    if (base.flat >= band.stop || base.flat + terms.reaches[axis] < band.start) return;
    const std::vector<Source>& own = terms.by_axis[axis];
    for (Index i = 0, first = number * std::ssize(own); i < std::ssize(own); ++i) {
      const Source at = base + own[i];
      if (axis + 1 < terms.by_axis.size()) {
        add(axis + 1, first + i, at);
      } else if (band.contains(at.flat) && stretch.contains(at.along_free)) {
        sums[at.flat - band.start] += values[first + i];
      }
    }
  }
};

template <class Real>
void add_reals(const Tensor& given, const PeriodicGeometry& geometry, TensorBuilder& out,
               const Context& context) {
  constexpr Index kCachedSums = Index{1} << 16;
  const Tensor values = operands_as(dtype_of<Real>(), given, context);
  const SourceTerms terms(geometry);
  const Index slice = geometry.axes[geometry.free].in;
  const Index positions = geometry.axes[geometry.free].out * geometry.phases;
  sum_in_bands({1, out.size(), 1, 1}, terms.are_local(kCachedSums) ? kCachedSums : kMaxIndex, out, context,
               [&](Index /*image*/, Range band, double* sums) {
                 // Each slice's length of positions gives an element one term at most, and the first two may
                 // come in either order.
                 for (Range stretch{0, 2 * slice}; stretch.start < positions;
                      stretch = {stretch.stop, stretch.stop + slice})
                   SourceWalk<Real>{terms, values.data<Real>(), band, stretch, sums}.add(0, 0, {});
               });
}

}  // namespace

void add_onto_sources(const Tensor& values, const PeriodicGeometry& geometry, TensorBuilder& out,
                      const Context& context) {
  (values.dtype() == DType::float64 ? add_reals<double> : add_reals<float>)(values, geometry, out, context);
}

}  // namespace fovea
