#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/offers/settings.h"
#include "core/ops/glue/descriptors.h"
#include "core/ops/glue/glue.h"
#include "core/ops/glue/rearranging.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

// Counted from the first axis.
Dims axis_order(const Signature& signature) {
  Dims order = signature.options<TransposeOptions>().axes;
  for (Index& axis : order) axis += axis < 0 ? std::ssize(order) : 0;
  return order;
}

Dims axes_in_turn(std::size_t rank) {
  Dims axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// The same with the channels moved from the end to before the rows, or back.
Dims with_channels_moved(std::size_t rank, bool to_front) {
  Dims axes = axes_in_turn(rank);
  if (rank >= 3) std::rotate(axes.end() - 3, axes.end() - (to_front ? 1 : 2), axes.end());
  return axes;
}

ImageAxes transposed_axes(const Spec& input, const Dims& order) {
  const ImageAxes before = axes_kept_from(input);
  if (before == ImageAxes::unknown || order.size() < 3 || std::ranges::is_sorted(order)) return before;
  const bool was_last = before == ImageAxes::channels_last;
  if (order == with_channels_moved(order.size(), was_last))
    return was_last ? ImageAxes::channels_first : ImageAxes::channels_last;
  const std::size_t channels = order.size() - (was_last ? 1 : 3);
  return order[channels] == static_cast<Index>(channels) ? before : ImageAxes::unknown;
}

Spec transpose_shape(Signature& signature) {
  const Spec& input = signature.spec(0);
  const Dims order = axis_order(signature);
  const Shape shape = input.shape.has_rank() ? input.shape : Shape(Dims(order.size(), kUnknown));
  if (!std::ranges::is_permutation(order, axes_in_turn(shape.rank())))
    refuse("axes", "got {}; input has shape {}, so it takes each of its {} axes once",
           index_text(signature.options<TransposeOptions>().axes), shape.text(), shape.rank());
  Dims dims;
  for (const Index axis : order) dims.push_back(shape.dims()[axis]);
  return {.dtype = input.dtype,
          .shape = Shape(dims),
          .axes = transposed_axes(input, order),
          .white = input.white};
}

Explanation explain_transpose(const Call& call, const Dims& at, const Context& /*context*/) {
  Explanation explanation =
      explain_copy(call, transpose_map(call).source(flat_index(call.output.shape.dims(), at)));
  const Dims order = axis_order(call);
  for (std::size_t axis = 0; axis < order.size(); ++axis)
    explanation.steps.push_back(
        fmt::format("output axis {} is input axis {}, at {}", axis, order[axis], at[axis]));
  return explanation;
}

std::vector<Box> transpose_feeds(const Call& call, int /*input*/, const Dims& at) {
  Dims index;
  for (const Index axis : axis_order(call)) index.push_back(at[axis]);
  return {Box::of_element(index)};
}

Arguments starting_transpose(const Spec& data) {
  const std::optional<Layout> layout = guess_layout(data);
  Dims axes = with_channels_moved(data.shape.rank(), !layout || !is_channels_first(*layout));
  if (axes.size() == 2) axes = {1, 0};
  return {{"axes", Param().integers_text(axes)}};
}

std::vector<Arguments> revealing_orders(const Dims& data) {
  constexpr std::size_t kMostOrders = 24;
  std::vector<Arguments> settings;
  Dims axes = axes_in_turn(data.size());
  do {
    settings.push_back({{"axes", Param().integers_text(axes)}});
  } while (settings.size() < kMostOrders && std::ranges::next_permutation(axes).found);
  return settings;
}

}  // namespace

IndexMap transpose_map(const Signature& signature) {
  const Dims strides = strides_of(signature.spec(0).shape.dims());
  Dims moved;
  for (const Index axis : axis_order(signature)) moved.push_back(strides[axis]);
  return strided_map(signature.output.shape.dims(), moved);
}

Op describe_transpose() {
  Op op = glue_op("transpose", "Puts the axes in another order.",
                  [](const Signature& signature, Dialect dialect) {
                    return PythonCode{
                        .lines = {"output = " + python_transposed(dialect, "input", axis_order(signature))}};
                  });
  op.definition =
      "Axis `i` of the output is axis `axes[i]` of the input. `0,3,1,2` takes `[N,H,W,C]` to `[N,C,H,W]`.";
  op.example = "--input=@ramp:1,2,4,3 --axes=0,3,1,2";
  op.params = {bind_param(&TransposeOptions::axes,
                          {.name = "axes",
                           .kind = ParamKind::dims,
                           .help = "Each axis of the input, once. A negative one counts from the end.",
                           .required = true,
                           .min = -kMaxRank,
                           .max = kMaxRank - 1})};
  op.default_options = TransposeOptions{};
  op.shape_rule = transpose_shape;
  op.keeps_batch = [](const Signature& signature) { return axis_order(signature).at(0) == 0; };
  op.reference = [](const Call& call, TensorBuilder& out, const Context& context) {
    gather_plainly(call.inputs[0], transpose_map(call), out, context);
  };
  op.cpu = [](const Call& call, TensorBuilder& out, const Context& context) {
    gather(call.inputs[0], transpose_map(call), out, context);
  };
  op.explain = explain_transpose;
  op.feeds = transpose_feeds;
  op.starting_arguments = starting_transpose;
  op.offers.emplace_back(SettingsOffer{revealing_orders});
  return op;
}

}  // namespace fovea
