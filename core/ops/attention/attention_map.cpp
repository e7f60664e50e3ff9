#include "core/ops/attention/attention_map.h"

#include <cmath>
#include "core/base/error.h"
#include "core/offers/identification.h"
#include "core/offers/python_code.h"
#include "core/op/op.h"
#include "core/op/run.h"
#include "core/ops/attention/attention_offer.h"
#include "core/ops/attention/attention_rows.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

Dims five_axes(const Shape& weights) {
  Dims dims = weights.has_rank() ? weights.dims() : Dims(5, kUnknown);
  if (dims.size() < 3 || dims.size() > 5)
    refuse("weights", "has shape {}; it needs [heads,Q,K], [N,heads,Q,K] or [layers,N,heads,Q,K]",
           weights.text());
  dims.insert(dims.begin(), 5 - dims.size(), 1);
  return dims;
}

void settle_patches(AttentionMapOptions& options, Index keys) {
  if (options.prefix.value_or(0) >= keys)
    refuse(options.prefix ? "prefix" : "weights", "leaves none of the {} keys for a patch", keys);
  const auto side = static_cast<Index>(std::sqrt(static_cast<double>(keys - options.prefix.value_or(0))));
  const auto [height, width] = options.grid.emplace(options.grid.value_or(std::array{side, side}));
  if (height * width > keys)
    refuse("grid", "got {},{}, which is {} patches; weights has only {} keys", height, width, height * width,
           keys);
  if (options.prefix.emplace(options.prefix.value_or(keys - height * width)) + height * width > keys)
    refuse("prefix", "got {}; with {} patches after it, {} keys leave room for at most {}", *options.prefix,
           height * width, keys, keys - height * width);
}

Spec attention_shape(Signature& signature) {
  auto& options = signature.options<AttentionMapOptions>();
  const Spec& weights = signature.spec(0);
  const Dims dims = five_axes(weights.shape);
  const auto [layers, images, heads, queries, keys] = std::tuple(dims[0], dims[1], dims[2], dims[3], dims[4]);
  if (heads == 0) refuse("weights", "has shape {}, with no head", weights.shape.text());
  if (keys != kUnknown) settle_patches(options, keys);
  if (queries != kUnknown && options.query >= queries)
    refuse("query", "got {}; weights has {} queries", options.query, queries);
  if (layers != kUnknown && (options.layer >= layers || options.layer < -layers))
    refuse("layer", "got {}; weights has {} layers", options.layer, layers);
  if (options.rollout && !merge_dims(queries, keys))
    refuse("rollout", "needs as many queries as keys; weights has {} and {}", queries, keys);
  const auto [height, width] = options.grid.value_or(std::array{kUnknown, kUnknown});
  return {calculated_type(weights.dtype),
          Shape({images, options.heads == Heads::each ? heads : 1, height, width}),
          ImageAxes::channels_first};
}

void attention_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const AttentionPlan plan = attention_plan(call);
  context.for_chunks(plan.images * plan.maps(), 1, [&](Range map) {
    write_values(out, {map.start * plan.patches.size(), plan.patches.size()},
                 &plain_attention_row(plan, call.inputs[0], map.start, context)[plan.patches.start]);
  });
}

void attention_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const AttentionPlan plan = attention_plan(call);
  const Index maps = plan.images * plan.maps();
  const std::vector<double> rows = attention_rows(plan, call.inputs[0], {0, maps}, context);
  for (Index map = 0; map < maps; ++map)
    write_values(out, {map * plan.patches.size(), plan.patches.size()},
                 &rows[map * plan.keys + plan.patches.start]);
}

Box weights_box(const AttentionPlan& plan, int rank, Index map, Range layers, Range rows, Range keys) {
  const Index head = map * plan.heads_a_map() % plan.heads;
  const Dims start = {layers.start, map / plan.maps(), head, rows.start, keys.start};
  const Dims stop = {layers.stop, map / plan.maps() + 1, head + plan.heads_a_map(), rows.stop, keys.stop};
  return {{start.end() - rank, start.end()}, {stop.end() - rank, stop.end()}};
}

// A rollout reads whole rows, since it scales them.
std::vector<Box> weights_read(const AttentionPlan& plan, int rank, Index map, Index key) {
  const Range all{0, plan.keys};
  std::vector<Box> boxes = {weights_box(plan, rank, map, {plan.layer, plan.layer + 1},
                                        {plan.query, plan.query + 1},
                                        plan.rollout ? all : Range{key, key + 1})};
  if (plan.rollout && plan.layer > 0)
    boxes.push_back(weights_box(plan, rank, map, {0, plan.layer}, all, all));
  return boxes;
}

Explanation explain_attention(const Call& call, const Dims& at, const Context& context) {
  const AttentionPlan plan = attention_plan(call);
  const Tensor& weights = call.inputs[0];
  const Index map = at[0] * plan.maps() + at[1];
  const Index key = plan.patches.start + at[2] * call.output.shape[3] + at[3];
  const double value = attention_rows(plan, weights, {map, map + 1}, context)[key];
  Explanation explanation{Scalar::rounded(call.output.dtype, value)};
  for (const Box& box : weights_read(plan, weights.rank(), map, key)) explanation.sources.push_back({0, box});
  explanation.origin = plan.rollout ? fmt::format("rolled out over {} layers", plan.layer + 1)
                                    : "from weights" + explanation.sources[0].box.text();
  explanation.steps = {fmt::format("key = {} + {}·{} + {} = {}, for query {} in layer {}", plan.patches.start,
                                   at[2], call.output.shape[3], at[3], key, plan.query, plan.layer)};
  if (plan.fusion != Heads::each) {
    const std::string terms = sum_text(plan.heads, [&](Index head) {
      return step_number(
          operand(weights, plan.row_start(plan.layer, map, plan.query) + head * plan.head_stride() + key));
    });
    explanation.steps.push_back(fmt::format(
        "{} of the heads: {} gives {}", call.arguments()["heads"], replace_all(terms, " + ", ", "),
        step_number(plan.fused(plan.layer, map, plan.query, key, std::bind_front(operand, weights)))));
  }
  if (plan.rollout)
    explanation.add(
        {"Each layer gets the identity added, for the residual path, and its rows scaled to sum to 1.",
         fmt::format("Row {} of their product, last layer first, has {} at that key.", plan.query,
                     step_number(value))});
  return explanation;
}

std::vector<Box> attention_feeds(const Call& call, int /*input*/, const Dims& at) {
  const AttentionPlan plan = attention_plan(call);
  const Dims& dims = call.output.shape.dims();
  const Index map = flat_index(call.inputs[0].dims(), at) / plan.head_stride() % (plan.images * plan.heads) /
                    plan.heads_a_map();
  const Index key = at.back();
  if (std::ranges::none_of(weights_read(plan, call.inputs[0].rank(), map, key),
                           [&](const Box& box) { return box.contains(at); }))
    return {};
  const Index first = map * plan.patches.size();
  if (plan.rollout)
    return {{unflatten(dims, first), Box::of_element(unflatten(dims, first + plan.patches.size() - 1)).stop}};
  if (!plan.patches.contains(key)) return {};
  return {Box::of_element(unflatten(dims, first + key - plan.patches.start))};
}

PythonCode attention_python(const Signature& signature) {
  const AttentionPlan plan = attention_plan(signature);
  PythonCode code{
      .lines = {fmt::format("layers = weights.reshape({})", index_text(five_axes(signature.spec(0).shape)))},
      .works_in = DType::float64};
  if (plan.fusion != Heads::each)
    code.lines.push_back(fmt::format("layers = layers.{}(2, keepdims=True)", signature.arguments()["heads"]));
  if (plan.rollout) {
    code.lines.insert(code.lines.end(),
                      {fmt::format("steps = layers[:{}] + np.eye({})", plan.layer + 1, plan.keys),
                       "steps /= steps.sum(-1, keepdims=True)",
                       fmt::format("row = steps[-1, :, :, {}:{}]", plan.query, plan.query + 1),
                       "for step in steps[-2::-1]:", "    row = row @ step"});
  } else {
    code.lines.push_back(fmt::format("row = layers[{}, :, :, {}]", plan.layer, plan.query));
  }
  code.lines.push_back(fmt::format("output = row[..., {}:{}].reshape({})", plan.patches.start,
                                   plan.patches.stop, index_text(signature.output.shape.dims())));
  return code;
}

std::vector<Param> attention_params() {
  using Options = AttentionMapOptions;
  return {
      bind_param(&Options::grid, {.name = "grid",
                                  .kind = ParamKind::size,
                                  .help = "The patches' rows and columns.",
                                  .default_note = "the largest square",
                                  .min = 1,
                                  .max = std::numeric_limits<std::int32_t>::max()}),
      bind_param(&Options::prefix, {.name = "prefix",
                                    .help = "The keys before the first patch, such as class and register "
                                            "tokens. Any after the last are left out.",
                                    .default_note = "all that are no patches",
                                    .min = 0}),
      bind_param(&Options::query, {.name = "query", .help = "Whose attention.", .min = 0}),
      bind_param(&Options::layer, {.name = "layer", .help = "Negative counts from the end."}),
      bind_param(&Options::heads, {.name = "heads",
                                   .kind = ParamKind::choice,
                                   .help = "One map for each head, or one for all.",
                                   .choices = {"each", "mean", "max", "min"},
                                   .enum_name = "Heads"}),
      bind_param(
          &Options::rollout,
          {.name = "rollout",
           .kind = ParamKind::flag,
           .help =
               "Follows the attention back through all layers up to this one (Abnar and Zuidema 2020)."})};
}

namespace {

// The grid is the observed tensor's own, and the query the first token.
std::vector<Candidate> attention_candidates(const Clues& clues) {
  constexpr Index kMostPrefix = 8;
  const Dims& weights = clues.inputs[0].dims();
  const Dims& seen = clues.observed.dims();
  if (weights.size() < 3 || seen.size() < 2) return {};
  const Index prefix = weights.back() - seen.back() * seen[seen.size() - 2];
  if (prefix < 0 || prefix > kMostPrefix) return {};
  Lines layers;
  for (Index back = 1; back <= (weights.size() == 5 ? weights[0] : 1); ++back)
    layers.push_back(std::to_string(-back));
  const Candidate grid{{{"grid", fmt::format("{},{}", seen[seen.size() - 2], seen.back())},
                        {"prefix", std::to_string(prefix)}}};
  return with_each(with_each(with_each({grid}, "rollout", {"false", "true"}), "layer", layers), "heads",
                   {"mean", "each", "max", "min"});
}

std::string attention_summary(const Call& call) {
  Arguments arguments = call.arguments();
  return fmt::format("attention_map of query {} {} layer {}, with heads={}", arguments["query"],
                     arguments["rollout"] == "true" ? "rolled out to" : "in", arguments["layer"],
                     arguments["heads"]);
}

}  // namespace

Op describe_attention_map() {
  PythonOffer python = no_python("No framework has this as one op.");
  python.with_arrays = attention_python;
  return {.name = "attention_map",
          .family = "attention-maps",
          .summary = "Lays out how much one query of a transformer attends to each patch.",
          .definition =
              "The output is `[N,maps,h,w]`: one row of the weights, from `prefix` on, as a grid. Heads are "
              "joined first. With `rollout`, the row is "
              "of the product of the layers up to `layer`, each with the identity added and its rows scaled "
              "to sum to 1, which needs Q = K.",
          .example = "--weights=@ramp:2,5,5 --query=1 --heads=mean",
          .inputs = {{"weights", "[heads,Q,K], [N,heads,Q,K] or [layers,N,heads,Q,K]."}},
          .params = attention_params(),
          .default_options = AttentionMapOptions{},
          .shape_rule = attention_shape,
          .keeps_batch = [](const Signature& signature) { return signature.spec(0).shape.rank() == 4; },
          .reference = attention_reference,
          .cpu = attention_cpu,
          .tolerance = {1e-6, 1e-7},
          .explain = explain_attention,
          .feeds = attention_feeds,
          .trial_data = {PatternKind::ramp, {1, 4, 50, 50}},
          .offers = {python, attention_offer(),
                     Identification{attention_candidates, attention_summary,
                                    "weights of several layers and heads that all differ"}}};
}

}  // namespace

AttentionPlan attention_plan(const Signature& signature) {
  const auto& options = signature.options<AttentionMapOptions>();
  const Dims dims = five_axes(signature.spec(0).shape);
  const auto [height, width] = options.grid.value();
  const Index prefix = options.prefix.value();
  return {dims[0],       dims[1],
          dims[2],       dims[3],
          dims[4],       options.layer + (options.layer < 0 ? dims[0] : 0),
          options.query, {prefix, prefix + height * width},
          options.heads, options.rollout};
}

std::vector<Op> attention_ops() { return {describe_attention_map()}; }

Tensor attention_map(const Tensor& weights, const AttentionMapOptions& options, const Context& context) {
  return run_with_options<describe_attention_map>({weights}, options, context);
}

}  // namespace fovea
