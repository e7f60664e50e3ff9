#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/offers/settings.h"
#include "core/ops/glue/descriptors.h"
#include "core/ops/glue/glue.h"

namespace fovea {
namespace {

Spec reshape_shape(Signature& signature) {
  const Spec& input = signature.spec(0);
  Dims dims = signature.options<ReshapeOptions>().shape;
  const std::string given = Shape(dims).text();
  if (std::ranges::count(dims, kFree) > 1) refuse("shape", "got {}; only one entry can be -1", given);
  Index others = 1;
  for (const Index dim : dims) others = dim == kFree ? others : multiply_dims(others, dim, "shape");
  const Index count = input.shape.is_known() ? element_count(input.shape.dims()) : kUnknown;
  const auto free = std::ranges::find(dims, kFree);
  const bool is_known = count != kUnknown && others != kUnknown;
  if (is_known && (free == dims.end() ? others != count : others == 0 || count % others != 0))
    refuse("shape", "got {}, which cannot hold the {} elements of {}", given, count, input.shape.text());
  if (free != dims.end()) *free = is_known ? count / others : kUnknown;
  const bool keeps_images = dims.size() >= 3 && input.shape.rank() >= 3 &&
                            std::equal(dims.end() - 3, dims.end(), input.shape.dims().end() - 3);
  return {.dtype = input.dtype,
          .shape = Shape(dims),
          .axes = keeps_images ? axes_kept_from(input) : ImageAxes::unknown,
          .white = input.white};
}

void copy_in_order(const Call& call, TensorBuilder& out, const Context& context) {
  const Tensor& input = call.inputs[0];
  context.for_chunks(input.byte_size(), Index{1} << 20, [&](Range chunk) {
    std::memcpy(out.bytes() + chunk.start, input.bytes() + chunk.start, chunk.size());
  });
}

Explanation explain_reshape(const Call& call, const Dims& at, const Context& /*context*/) {
  const Index flat = flat_index(call.output.shape.dims(), at);
  Explanation explanation = explain_copy(call, flat);
  explanation.steps = {fmt::format("Both are element {}, counting with the last axis fastest.", flat)};
  return explanation;
}

}  // namespace

Op describe_reshape() {
  Op op = glue_op("reshape", "Gives the same elements, in the same order, another shape.",
                  [](const Signature& signature, Dialect dialect) {
                    return PythonCode{
                        .lines = {"output = " + python_reshaped(dialect, "input",
                                                                signature.options<ReshapeOptions>().shape)}};
                  });
  op.definition =
      "The output is shaped as `shape`, where one -1 stands for what is left. It never swaps axes; "
      "`transpose` does.";
  op.example = "--input=@ramp:2,3,4 --shape=2,-1";
  op.params = {bind_param(&ReshapeOptions::shape, {.name = "shape",
                                                   .kind = ParamKind::dims,
                                                   .help = "The output's shape, with at most one -1.",
                                                   .required = true,
                                                   .may_be_unknown = true,
                                                   .min = kFree})};
  op.default_options = ReshapeOptions{};
  op.shape_rule = reshape_shape;
  op.reference = op.cpu = copy_in_order;
  op.explain = explain_reshape;
  op.feeds = [](const Call& call, int, const Dims& at) {
    return std::vector{
        Box::of_element(unflatten(call.output.shape.dims(), flat_index(call.inputs[0].dims(), at)))};
  };
  op.starting_arguments = [](const Spec& data) {
    return Arguments{{"shape", Param().integers_text(data.shape.dims())}};
  };
  op.offers.emplace_back(SettingsOffer{[](const Dims&) {
    return std::vector<Arguments>{{{"shape", "-1"}}, {{"shape", "2,-1"}}, {{"shape", "1,-1,3,1"}}};
  }});
  return op;
}

}  // namespace fovea
