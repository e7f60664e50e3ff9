#include "core/identify/plain_differences.h"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <numeric>

#include "core/offers/identification.h"
#include "core/tensor/index_map.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kSampledElements = 600;
constexpr std::size_t kMostOrders = 720;

// Each is for `transpose`: the input axis that each output axis takes. Unit axes need not correspond.
std::vector<Dims> axis_orders(const Dims& from, const Dims& to) {
  Dims order(from.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<Dims> orders;
  std::vector<Dims> seen;
  do {
    Dims dims;
    Dims moving;
    for (const Index axis : order) {
      dims.push_back(from[axis]);
      if (from[axis] != 1) moving.push_back(axis);
    }
    const bool fits =
        from.size() == to.size() ? dims == to : without_unit_axes(dims) == without_unit_axes(to);
    if (fits && std::ranges::find(seen, moving) == seen.end()) {
      orders.push_back(order);
      seen.push_back(moving);
    }
  } while (orders.size() < kMostOrders && std::next_permutation(order.begin(), order.end()));
  return orders;
}

// The input seen with its axes reordered, and perhaps one reversed.
struct Reordered {
  IndexMap map;
  Index base = 0;

  Reordered(const Dims& dims, const Dims& order, Index reversed)
      : map{.rank = static_cast<int>(dims.size())} {
    const Dims strides = strides_of(dims);
    for (int i = 0; i < map.rank; ++i)
      map.axes[i] = {dims[order[i]], order[i] == reversed ? -strides[order[i]] : strides[order[i]]};
    if (reversed >= 0) base = (dims[reversed] - 1) * strides[reversed];
  }

  Index source(Index flat) const { return base + map.source(flat); }
};

struct Pair {
  double in;
  double out;
  Index source;
};

// How a value changes on its way; `holds` is checked on samples first, and then on everything.
struct Relation {
  std::string text;
  std::function<bool(const Pair&)> holds;
};

bool equal_or_both_nan(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

// One line for the whole tensor, or one for each position along `axis`.
std::optional<Relation> fit_lines(const std::vector<Pair>& pairs, const Dims& dims, Index axis,
                                  DType out_type) {
  const Index count = axis < 0 ? 1 : dims[axis];
  const auto line_of = [count, stride = axis < 0 ? 1 : strides_of(dims)[axis]](const Pair& pair) {
    return pair.source / stride % count;
  };
  std::vector<double> scales;
  std::vector<double> shifts;
  double reach = 0;
  for (Index line = 0; line < count; ++line) {
    std::vector<Pair> own;
    std::ranges::copy_if(pairs, std::back_inserter(own), [&](const Pair& p) {
      return line_of(p) == line && std::isfinite(p.in) && std::isfinite(p.out);
    });
    if (own.size() < 4) return std::nullopt;
    const auto [low, high] = std::ranges::minmax(own, {}, &Pair::in);
    const double scale = (high.out - low.out) / (high.in - low.in);
    // Some line goes through any two points, so a third must confirm it.
    const bool has_third = std::ranges::any_of(
        own, [lo = low.in, hi = high.in](const Pair& p) { return p.in > lo && p.in < hi; });
    if (!std::isfinite(scale) || scale == 0 || !has_third) return std::nullopt;
    const double unit = size_of(out_type) == 2 && is_floating(out_type) ? 1e-2 : 1e-6;
    reach = std::max({reach, unit * std::abs(low.out), unit * std::abs(high.out),
                      unit * std::abs(scale * high.in), unit * std::abs(scale * low.in)});
    if (!is_floating(out_type)) reach = 1.5;
    if (reach > std::abs(high.out - low.out) / 20) return std::nullopt;
    scales.push_back(scale);
    shifts.push_back(std::abs(low.out - scale * low.in) <= reach / 2 ? 0 : low.out - scale * low.in);
  }
  return Relation{axis < 0 ? fmt::format("scaled by {:.5g} and shifted by {:.5g}", scales[0], shifts[0])
                           : fmt::format("scaled by [{:.5g}] and shifted by [{:.5g}] along its axis {}",
                                         fmt::join(scales, ", "), fmt::join(shifts, ", "), axis),
                  [=](const Pair& p) {
                    const double want = p.in * scales[line_of(p)] + shifts[line_of(p)];
                    return equal_or_both_nan(want, p.out) ||
                           std::abs(want - p.out) <= 2 * reach + 2e-6 * std::abs(want);
                  }};
}

std::vector<Relation> relations_to_try(const std::vector<Pair>& pairs, const Tensor& input,
                                       const Tensor& observed) {
  std::vector<Relation> relations = {{"", [](const Pair& p) { return equal_or_both_nan(p.in, p.out); }}};
  for (const DType dtype : {DType::float32, DType::float16, DType::bfloat16}) {
    relations.push_back({"rounded to " + name_of(dtype), [dtype](const Pair& p) {
                           return equal_or_both_nan(Scalar::rounded(dtype, p.in).to_double(), p.out);
                         }});
  }
  for (Index axis = -1; axis < input.rank(); ++axis) {
    if (axis >= 0 && (input.dims()[axis] < 2 || input.dims()[axis] > 4)) continue;
    if (const auto lines = fit_lines(pairs, input.dims(), axis, observed.dtype()))
      relations.push_back(*lines);
  }
  return relations;
}

Pair pair_at(const Tensor& input, const Tensor& observed, const Reordered& view, Index flat) {
  const Index source = view.source(flat);
  return {input.flat_at(source).to_double(), observed.flat_at(flat).to_double(), source};
}

std::vector<Pair> sampled_pairs(const Tensor& input, const Tensor& observed, const Reordered& view) {
  std::vector<Pair> pairs;
  for (Index i = 0; i < std::min(observed.size(), kSampledElements); ++i)
    pairs.push_back(pair_at(input, observed, view, scattered_position(i, observed.size())));
  return pairs;
}

bool holds_everywhere(const Relation& relation, const Tensor& input, const Tensor& observed,
                      const Reordered& view, const Context& context) {
  std::atomic<bool> holds = true;
  context.for_chunks(observed.size(), kChunkElements, [&](Range chunk) {
    for (Index flat = chunk.start; flat < chunk.stop && holds; ++flat) {
      if (!relation.holds(pair_at(input, observed, view, flat))) holds = false;
    }
  });
  return holds;
}

}  // namespace

std::optional<std::string> plain_difference(const Tensor& input, const Tensor& observed,
                                            const Context& context) {
  if (input.size() != observed.size() || input.size() == 0) return std::nullopt;
  std::vector<Dims> orders = axis_orders(input.dims(), observed.dims());
  Dims unchanged(input.rank());
  std::iota(unchanged.begin(), unchanged.end(), 0);
  const bool same_shape = input.dims() == observed.dims();
  if (orders.empty() || orders[0] != unchanged) orders.push_back(unchanged);
  for (Index reversed = -1; reversed < input.rank(); ++reversed) {
    for (const Dims& order : reversed >= 0 && input.dims()[reversed] == 1 ? std::vector<Dims>() : orders) {
      context.check();
      const Reordered view(input.dims(), order, reversed);
      const std::vector<Pair> pairs = sampled_pairs(input, observed, view);
      for (const Relation& relation : relations_to_try(pairs, input, observed)) {
        if (!std::ranges::all_of(pairs, relation.holds) ||
            !holds_everywhere(relation, input, observed, view, context))
          continue;
        Lines changes;
        if (reversed >= 0)
          changes.push_back(
              fmt::format("with its axis {} reversed{}", reversed,
                          input.dims()[reversed] == 3 ? ", as between RGB and BGR channels" : ""));
        if (order != unchanged) changes.push_back("with its axes permuted to the order " + index_text(order));
        if (order == unchanged && !same_shape)
          changes.push_back("reshaped to " + observed.spec().shape.text());
        if (!relation.text.empty()) changes.push_back(relation.text);
        return changes.empty() ? "It equals the input." : "It is the input " + join(changes, ", and ") + ".";
      }
    }
  }
  return std::nullopt;
}

std::string shape_disagreement(const Tensor& a, const Tensor& b) {
  std::string text =
      fmt::format("The shapes differ: {} and {}.", a.spec().shape.text(), b.spec().shape.text());
  const std::vector<Dims> orders = axis_orders(a.dims(), b.dims());
  if (orders.empty()) return text;
  const Dims nearest = std::ranges::min(orders, {}, [&](const Dims& order) {
    double distance = 0;
    for (const Pair& pair : sampled_pairs(a, b, Reordered(a.dims(), order, -1)))
      distance += std::isfinite(pair.in - pair.out) ? std::abs(pair.in - pair.out) : 0;
    return distance;
  });
  if (std::ranges::is_sorted(nearest)) return text + " They differ only in axes of length 1.";
  return text + fmt::format(" They agree once the first has its axes in the order {}{}.", index_text(nearest),
                            a.rank() == b.rank() ? "" : ", apart from axes of length 1");
}

}  // namespace fovea
