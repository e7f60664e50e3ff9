#include "core/ops/resample/periodic.h"

#include <fmt/core.h>

#include "core/offers/lossless.h"
#include "core/offers/moves.h"
#include "core/offers/python_code.h"
#include "core/op/run.h"
#include "core/ops/resample/descriptors.h"
#include "core/ops/resample/moves.h"
#include "core/ops/resample/periodic_shapes.h"
#include "core/ops/resample/resample.h"
#include "core/ops/resample/scattered_sums.h"
#include "core/tensor/layout.h"
#include "core/tensor/rearrange.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

Explanation explain_periodic(const Call& call, const Dims& at, const Context& /*context*/) {
  const PeriodicGeometry geometry = periodic_geometry(call);
  Explanation explanation = explain_move(call, at);
  std::vector<Lines> rows = {{"axis", "T", "S", "g = ceil(S/T)", "G", "s", "s div g", "s mod g"}};
  Lines phase_terms;
  Dims source = at;
  for (int i = 0; i < geometry.rank; ++i) {
    const PeriodicAxis& a = geometry.axes[i];
    const auto number = [](Index value) { return std::to_string(value); };
    if (i == geometry.free) {
      rows.push_back({number(i) + " (free)", number(a.in), number(a.out), "", "", number(at[i])});
      continue;
    }
    source[i] = at[i] / a.factor;
    rows.push_back({number(i), number(a.in), number(a.out), number(a.factor), number(a.weight), number(at[i]),
                    number(source[i]), number(at[i] % a.factor)});
    phase_terms.push_back(fmt::format("{}·{}", a.weight, at[i] % a.factor));
  }
  const int q = geometry.free;
  source[q] = geometry.free_position(flat_index(call.output.shape.dims(), at));
  explanation.add(table_lines(rows));
  explanation.add(
      {"", fmt::format("h[{0}] = S[{0}]·Σ G·(s mod g) + s[{0}] = {1}·({2}) + {3} = {4}, so h = {5}", q,
                       geometry.axes[q].out, phase_terms.empty() ? "0" : join(phase_terms, " + "), at[q],
                       source[q], index_text(source))});
  if (source[q] >= geometry.axes[q].in) {
    explanation.add(
        {fmt::format("Axis {} ends at {}, so the read spills into a later slice, at flat position {}.", q,
                     geometry.axes[q].in - 1, flat_index(call.inputs[0].dims(), source))});
  }
  return explanation;
}

std::vector<Box> readers_of(const Call& call, const Dims& out_dims, const Dims& at) {
  std::vector<Box> boxes;
  periodic_geometry(call).for_readers(flat_index(call.inputs[0].dims(), at), [&](Index reader) {
    boxes.push_back(Box::of_element(unflatten(out_dims, reader)));
  });
  return boxes;
}

void periodic_grad_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const PeriodicGeometry geometry = periodic_geometry(call);
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      double sum = 0;
      geometry.for_readers(i, [&](Index reader) { sum += operand(call.inputs[1], reader); });
      write_value(out, i, sum);
    }
  });
}

void periodic_grad_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  const PeriodicGeometry geometry = periodic_geometry(call);
  if (!is_lossless(geometry)) return add_onto_sources(call.inputs[1], geometry, out, context);
  scatter(cast(call.inputs[1], out.dtype(), context), geometry.map(), out, context);
}

Explanation explain_periodic_grad(const Call& call, const Dims& at, const Context& /*context*/) {
  const Tensor& grad = call.inputs[1];
  Explanation explanation;
  Lines names;
  Lines terms;
  double sum = 0;
  for (const Box& box : readers_of(call, grad.dims(), at)) {
    const double term = operand(grad, flat_index(grad.dims(), box.start));
    sum += term;
    explanation.sources.push_back({1, box});
    names.push_back("grad" + box.text());
    terms.push_back(step_number(term));
  }
  explanation.value = Scalar::rounded(call.output.dtype, sum);
  explanation.origin = terms.empty() ? "since the resample drops this element"
                                     : fmt::format("summed over the {} place{} that the element goes to",
                                                   terms.size(), terms.size() == 1 ? "" : "s");
  if (!terms.empty())
    explanation.steps = {
        fmt::format("{} = {} = {}", join(names, " + "), join(terms, " + "), step_number(sum))};
  return explanation;
}

std::vector<Arguments> lossless_resamples(const Spec& data, const Arguments& current) {
  const int rank = data.shape.rank();
  if (rank == 0 || element_count(data.shape.dims()) == 0) return {};
  int free_axis = rank == 4 && guess_layout(data) == Layout::nchw ? 1 : rank - 1;
  if (current.contains("shape")) {
    const auto entries = list_entries(current.at("shape"));
    const auto position = std::ranges::find(entries, "-1") - entries.begin();
    if (position < std::min<Index>(rank, std::ssize(entries))) free_axis = static_cast<int>(position);
  }
  std::vector<Arguments> settings;
  for (const Dims& request : lossless_requests(data.shape.dims(), free_axis))
    settings.push_back({{"shape", request_text(request)}});
  return settings;
}

PythonCode periodic_python(const Signature& signature, Framework framework, bool gradient) {
  if (framework == Framework::pytorch) return {.missing = "PyTorch has no periodic_resample."};
  const std::string shape = replace_all(index_text(signature.options<ResampleOptions>().shape), "-1", "None");
  PythonCode code{
      .lines = {fmt::format("output = periodic_resample(values, {})", shape)},
      .setup = {"from tensorflow.contrib.periodic_resample import periodic_resample  # TensorFlow 1.x only"}};
  const DType dtype = signature.output.dtype;
  if (dtype != DType::int32 && dtype != DType::int64 && dtype != DType::float32)
    code.works_in = DType::float64;
  if (gradient) {
    if (!is_lossless(periodic_geometry(signature)))
      return {.missing = "TensorFlow's gradient is right only for shapes that lose nothing."};
    code.lines.emplace_back("output, = tf.gradients(output, values, grad)");
    code.works_in = widest_type(dtype, DType::float32);
  }
  code.needs_session = true;
  return code;
}

Op resample_op(std::string name, std::string summary) {
  return {.name = std::move(name),
          .family = "resampling",
          .summary = std::move(summary),
          .inputs = {{"values", "The tensor to rearrange, of any rank from 1."}},
          .params = {bind_param(
              &ResampleOptions::shape,
              {.name = "shape",
               .kind = ParamKind::free_dims,
               .help = "The output's shape. One axis is free, and gives up what the others gain.",
               .required = true,
               .may_be_unknown = true,
               .min = 1})},
          .default_options = ResampleOptions{},
          .starting_arguments =
              [](const Spec& data) {
                const std::vector<Arguments> settings = lossless_resamples(data, {});
                return settings.empty() ? Arguments() : settings[0];
              },
          .trial_data = {PatternKind::ramp, {3, 4}},
          .offers = {LosslessOffer{lossless_resamples}}};
}

PythonOffer periodic_python_offer(bool is_gradient) {
  return {[=](const Signature& signature, Framework framework) {
    return periodic_python(signature, framework, is_gradient);
  }};
}

std::function<bool(Index)> periodic_spills(const Signature& signature) {
  return [geometry = periodic_geometry(signature)](Index flat) {
    return geometry.free_position(flat) >= geometry.axes[geometry.free].in;
  };
}

}  // namespace

PeriodicGeometry periodic_geometry(const Signature& signature) {
  return periodic_geometry(signature.spec(0).shape.dims(), signature.options<ResampleOptions>().shape);
}

Op describe_periodic_resample() {
  Op op = resample_op("periodic_resample", "Deals the elements of one axis out over the others.");
  op.definition =
      "With input dimensions `T`, output dimensions `S`, free axis `q`, `g = ceil(S/T)` and `G[i]` the "
      "product of "
      "the `g` before `i`, output index `s` reads `h[i] = s[i] div g[i]` and "
      "`h[q] = S[q]·Σ G[i]·(s[i] mod g[i]) + s[q]`. No other axis may shrink, and `S[q]` is the element "
      "count "
      "divided by the other `S`, rounded down.";
  op.example = "--values=@ramp:3,4 --shape=6,None";
  op.shape_rule = [](Signature& signature) {
    const Spec& values = signature.spec(0);
    return Spec{values.dtype, resampled_shape(values.shape, signature.options<ResampleOptions>().shape)};
  };
  op.reference = move_reference;
  op.cpu = move_cpu;
  op.explain = explain_periodic;
  op.offers.emplace_back(identify_periodic());
  op.feeds = [](const Call& call, int, const Dims& at) {
    return readers_of(call, call.output.shape.dims(), at);
  };
  op.offers.emplace_back(periodic_python_offer(false));
  op.offers.emplace_back(MovesOffer{
      [](const Signature& signature) { return periodic_geometry(signature).map(); }, periodic_spills});
  return op;
}

Op describe_periodic_resample_grad() {
  Op op =
      resample_op("periodic_resample_grad", "Adds each cell of grad onto the element that it was read from.");
  op.definition =
      "Repeated elements accumulate and dropped ones get 0. `grad` is shaped as the output of "
      "`periodic_resample`; "
      "the result is shaped as `values` and typed by `grad`.";
  op.example = "--values=@ramp:3,4 --shape=5,None --grad=@ones:5,2";
  op.inputs.push_back({"grad", "The gradient of the resampled tensor.", InputKind::gradient});
  op.inputs[0].shape_only = true;
  op.forward = "periodic_resample";
  op.wrt = {"values"};
  op.shape_rule = [](Signature& signature) {
    const Shape& values = signature.spec(0).shape;
    const Shape forward = resampled_shape(values, signature.options<ResampleOptions>().shape);
    signature.spec(1).shape.merge_with(forward, "grad", "the output of periodic_resample");
    return Spec{calculated_type(signature.spec(1).dtype), values.with_rank(forward.rank(), "values")};
  };
  op.reference = periodic_grad_reference;
  op.cpu = periodic_grad_cpu;
  op.explain = explain_periodic_grad;
  op.feeds = [](const Call& call, int input, const Dims& at) {
    if (input == 0) return std::vector<Box>();
    const Index source = periodic_geometry(call).map().source(flat_index(call.inputs[1].dims(), at));
    return std::vector{Box::of_element(unflatten(call.inputs[0].dims(), source))};
  };
  op.offers.emplace_back(periodic_python_offer(true));
  return op;
}

Tensor periodic_resample(const Tensor& values, const ResampleOptions& options, const Context& context) {
  return run_with_options<describe_periodic_resample>({values}, options, context);
}

Tensor periodic_resample_grad(const Tensor& values, const Tensor& grad, const ResampleOptions& options,
                              const Context& context) {
  return run_with_options<describe_periodic_resample_grad>({values, grad}, options, context);
}

}  // namespace fovea
