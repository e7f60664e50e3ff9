#include "core/ops/resample/periodic_shapes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.h"
#include "core/op/param.h"

namespace fovea {
namespace {

constexpr std::size_t kMostCandidates = 1500;
constexpr Index kLargestSuggestedFactor = 64;

int free_axis_of(const Dims& request) {
  return static_cast<int>(std::ranges::find(request, kFree) - request.begin());
}

Index free_extent(const Dims& values, const Dims& request) {
  Index extent = element_count(values);
  for (const Index entry : request) extent /= entry == kFree ? 1 : entry;
  return extent;
}

bool reads_past_end(const Dims& values, const Dims& request) {
  const IndexMap map = periodic_geometry(values, request).map();
  Index farthest = 0;
  for (int i = 0; i < map.rank; ++i) {
    // The greatest offset is at the last position, or at the end of the last whole period.
    const AxisRule& axis = map.axes[i];
    const Index last_whole = axis.extent / axis.low_radix * axis.low_radix - 1;
    farthest += std::max(axis.offset(axis.extent - 1), axis.offset(last_whole));
  }
  return farthest >= element_count(values);
}

// Why a request does not fit; empty when it does.
std::string objection(const Shape& values, const Dims& request) {
  if (std::ranges::count(request, kFree) != 1) return "exactly one entry must be -1 or None";
  if (!values.has_rank()) return {};
  if (values.rank() != std::ssize(request))
    return fmt::format("values {} needs {} entries", values.text(), values.rank());
  for (int i = 0; i < values.rank(); ++i) {
    if (request[i] > 0 && request[i] < values[i])
      return fmt::format("axis {} cannot shrink from {} to {}", i, values[i], request[i]);
  }
  if (!values.is_known() || std::ranges::count(request, kUnknown) > 0) return {};
  if (free_extent(values.dims(), request) < 1)
    return fmt::format("the {} values leave nothing for the free axis", element_count(values.dims()));
  return reads_past_end(values.dims(), request) ? "it would read past the end of values " + values.text()
                                                : "";
}

void add_lossless(const Dims& values, Dims& request, std::size_t axis, Index left, std::vector<Dims>& found) {
  if (axis == values.size()) return found.push_back(request);
  if (request[axis] == kFree) return add_lossless(values, request, axis + 1, left, found);
  for (Index factor = 1; factor <= std::min(left, kLargestSuggestedFactor) && found.size() < kMostCandidates;
       ++factor) {
    if (left % factor != 0) continue;
    request[axis] = values[axis] * factor;
    add_lossless(values, request, axis + 1, left / factor, found);
  }
}

// Lower for what people mostly want: square blocks, the batch left alone, and colours that remain.
double oddness(const Dims& values, const Dims& request) {
  Dims factors;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (request[i] > values[i]) factors.push_back(request[i] / values[i]);
  }
  if (factors.empty()) return 100;
  const Index left = free_extent(values, request);
  const bool square = factors.size() == 2 && factors[0] == factors[1];
  const bool grows_batch = values.size() >= 4 && request[0] > values[0];
  return (square ? 0 : 4) + (grows_batch ? 8 : 0) + (left == 3 ? 0 : (left == 1 ? 1 : 2)) +
         std::log(factors[0]) / 10;
}

std::vector<Dims> nearest_requests(const Dims& values, Dims wanted) {
  const int rank = static_cast<int>(values.size());
  const int free_axis = std::min(free_axis_of(wanted), rank - 1);
  wanted.resize(rank);
  for (int i = 0; i < rank; ++i)
    wanted[i] = i == free_axis ? kFree : std::clamp(wanted[i], values[i], element_count(values));

  std::vector<Dims> candidates = {wanted};
  std::set<Dims> seen = {wanted};
  for (std::size_t next = 0; next < candidates.size() && candidates.size() < kMostCandidates; ++next) {
    for (int move = 0; move < 2 * rank; ++move) {
      Dims neighbour = candidates[next];
      neighbour[move / 2] += move % 2 == 0 ? -1 : 1;
      if (move / 2 != free_axis && neighbour[move / 2] >= values[move / 2] && seen.insert(neighbour).second)
        candidates.push_back(neighbour);
    }
  }
  for (const Dims& request : lossless_requests(values, free_axis)) {
    if (!seen.contains(request)) candidates.push_back(request);
  }
  std::erase_if(candidates, [&](const Dims& request) { return !objection(Shape(values), request).empty(); });
  std::ranges::stable_sort(candidates, {}, [&](const Dims& request) {
    double distance = 0;
    for (int i = 0; i < rank; ++i) distance += static_cast<double>(std::abs(request[i] - wanted[i]));
    return distance;
  });
  candidates.resize(std::min<std::size_t>(candidates.size(), 3));
  return candidates;
}

// The first that shrinks, or else the one that is farthest from a request that works.
int axis_at_fault(const Dims& values, const Dims& request, const Dims& working) {
  if (request.size() != values.size() || std::ranges::count(request, kFree) != 1) return -1;
  int farthest = 0;
  for (int i = 0; i < std::ssize(values); ++i) {
    if (request[i] > 0 && request[i] < values[i]) return i;
    if (std::abs(request[i] - working[i]) > std::abs(request[farthest] - working[farthest])) farthest = i;
  }
  return farthest;
}

}  // namespace

Shape resampled_shape(const Shape& values, const Dims& request) {
  if (values.has_rank() && values.rank() == 0)
    refuse("values", "is a scalar; it needs at least one axis for shape to leave free");
  if (std::ranges::count(values.dims(), 0) > 0)
    refuse("values", "has shape {}, which is empty; the free axis needs at least one element", values.text());
  // Leaves room for the offsets that lossy shapes reach, which are under 2^rank times the count.
  Index reach = Index{1} << (kMaxRank + 3);
  for (const Index dim : values.dims()) reach = multiply_dims(reach, dim, "values");

  if (const std::string reason = objection(values, request); !reason.empty()) {
    const std::vector<Dims> others =
        values.is_known() ? nearest_requests(values.dims(), request) : std::vector<Dims>();
    Lines nearest;
    for (const Dims& other : others) nearest.push_back("[" + request_text(other) + "]");
    throw Error(fmt::format("shape: got [{}], but {}{}", request_text(request), reason,
                            nearest.empty() ? "" : "; the nearest that work are " + one_of(nearest)),
                "shape", others.empty() ? -1 : axis_at_fault(values.dims(), request, others[0]));
  }
  Dims out = request;
  const bool known = values.is_known() && std::ranges::count(request, kUnknown) == 0;
  out[free_axis_of(request)] = known ? free_extent(values.dims(), request) : kUnknown;
  return Shape(out);
}

PeriodicGeometry periodic_geometry(const Dims& values, const Dims& request) {
  PeriodicGeometry geometry{.rank = static_cast<int>(values.size()), .free = free_axis_of(request)};
  const Dims strides = strides_of(values);
  for (int i = 0; i < geometry.rank; ++i) {
    const Index out = i == geometry.free ? free_extent(values, request) : request[i];
    geometry.axes[i] = {values[i], out, ceil_div(out, values[i]), geometry.phases, strides[i]};
    geometry.phases *= geometry.axes[i].factor;
  }
  return geometry;
}

bool is_lossless(const PeriodicGeometry& geometry) {
  for (int i = 0; i < geometry.rank; ++i) {
    const PeriodicAxis& a = geometry.axes[i];
    if (i == geometry.free ? a.out * geometry.phases != a.in : a.out != a.in * a.factor) return false;
  }
  return true;
}

std::vector<Dims> lossless_requests(const Dims& values, int free_axis) {
  Dims request = values;
  request[free_axis] = kFree;
  std::vector<Dims> found;
  add_lossless(values, request, 0, values[free_axis], found);
  std::ranges::stable_sort(found, {}, [&](const Dims& candidate) { return oddness(values, candidate); });
  return found;
}

std::string request_text(const Dims& request) {
  Lines entries;
  for (const Index entry : request) entries.push_back(dim_text(entry));
  return join(entries, ",");
}

}  // namespace fovea
