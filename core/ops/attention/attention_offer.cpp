#include "core/ops/attention/attention_offer.h"

#include <fmt/format.h>
#include <numeric>

#include <cmath>
#include "core/ops/attention/attention_rows.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

QueryAttention attend(const Call& call, Index query, const Context& context) {
  AttentionPlan plan = attention_plan(call);
  plan.query = query;
  const Index maps = plan.images * plan.maps();
  const std::vector<double> rows = attention_rows(plan, call.inputs[0], {0, maps}, context);
  TensorBuilder out(call.output, "weights");
  std::vector<double> left_out;
  for (Index map = 0; map < maps; ++map) {
    const double* row = &rows[map * plan.keys];
    write_values(out, {map * plan.patches.size(), plan.patches.size()}, row + plan.patches.start);
    left_out.push_back(
        (std::reduce(row, row + plan.patches.start) + std::reduce(row + plan.patches.stop, row + plan.keys)) /
        std::reduce(row, row + plan.keys));
  }
  return {out.finish(), left_out};
}

// Its rows are shares that add up to 1, as far as 16 bits hold them.
bool looks_like_attention(const Tensor& tensor) {
  constexpr Index kLeastKeys = 9;
  constexpr Index kRowsTried = 4;
  if (tensor.rank() < 3 || tensor.rank() > 5 || !is_floating(tensor.dtype()) || tensor.size() == 0 ||
      tensor.dims().back() < kLeastKeys)
    return false;
  const Index keys = tensor.dims().back();
  for (Index i = 0; i < kRowsTried; ++i) {
    const std::vector<double> row =
        read_operands(tensor, {tensor.size() / keys * i / kRowsTried * keys, keys});
    if (!(std::ranges::min(row) >= 0 && std::abs(std::reduce(row.begin(), row.end()) - 1) < 0.02))
      return false;
  }
  return true;
}

// The grid nearest to the image's aspect, after a few other tokens. A model may also have seen the image
// squared.
Arguments grid_for_image(const Spec& weights, Index height, Index width, const Arguments& given) {
  const Index keys = weights.shape.dims().back();
  const bool is_self = weights.shape[weights.shape.rank() - 2] == keys;
  const double aspect = std::log(static_cast<double>(width) / static_cast<double>(height));
  double least = INFINITY;
  Arguments best;
  // By how usual they are: a class token, none, with four registers, with a distillation token, with eight
  // registers.
  Dims prefixes = is_self ? Dims{1, 0, 5, 2, 9} : Dims{0, 1, 5};
  if (given.contains("prefix"))
    prefixes = {std::max<Index>(0, parse_integer(given.at("prefix")).value_or(0))};
  for (double penalty = 0; const Index prefix : prefixes) {
    for (Index rows = 1; rows <= keys - prefix; ++rows) {
      const Index columns = (keys - prefix) / rows;
      const double off =
          std::abs(std::log(static_cast<double>(columns) / static_cast<double>(rows)) - aspect);
      const double cost = penalty + (rows == columns ? std::min(off, 0.04) : off);
      if (rows * columns != keys - prefix || cost >= least) continue;
      least = cost;
      best = {{"grid", fmt::format("{},{}", rows, columns)}};
    }
    penalty += 0.05;
  }
  best["heads"] = "mean";
  return best;
}

}  // namespace

AttentionOffer attention_offer() {
  const auto layout = [](const Signature& signature) {
    const AttentionPlan plan = attention_plan(signature);
    return AttentionLayout{plan.layers, plan.layer,         plan.heads,
                           plan.query,  plan.patches.start, plan.queries == plan.keys};
  };
  return {"query", "layer", {{"heads", "mean"}},  {{"heads", "each"}},
          layout,  attend,  looks_like_attention, grid_for_image};
}

}  // namespace fovea
