#include "tests/support/properties.h"

#include <random>
#include <sstream>

#include "core/engine/new_step.h"
#include "core/offers/settings.h"
#include "core/ops/glimpse/windows.h"
#include "core/ops/registry.h"
#include "core/placement/mesh.h"
#include "core/placement/places.h"
#include "core/tensor/values.h"

namespace fovea::test {
namespace {

std::string any_index_text(const Dims& data) {
  Lines entries;
  for (const Index extent : data) {
    const auto bound = [&] {
      return any_between(0, 2) == 0 ? "" : std::to_string(any_between(-extent - 1, extent + 1));
    };
    entries.push_back(any_of(Lines{":", "-1", "None,:", bound() + ":" + bound(),
                                   bound() + ":" + bound() + any_of(Lines{":2", ":-1", ":-3"})}));
  }
  return join(entries, ",");
}

std::string any_argument(const Param& param, const Dims& data) {
  switch (param.kind) {
    case ParamKind::flag: return any_of(Lines{"true", "false"});
    case ParamKind::choice: return any_of(param.choices);
    case ParamKind::integer:
      if (!param.named_values.empty()) return std::to_string(param.min * any_between(1, 4));
      return std::to_string(any_between(0, 9) == 0 ? any_between(30, 70) : any_between(-3, 6));
    case ParamKind::text: return any_index_text(data);
    case ParamKind::reals:
    case ParamKind::real: return any_of(Lines{"0.25", "0.5", "0.75", "1", "1.3", "2"});
    case ParamKind::size: return fmt::format("{},{}", any_between(1, 9), any_between(1, 9));
    case ParamKind::seed:
      if (param.may_be_single && any_between(0, 2) > 0) return std::to_string(any_between(0, 1 << 30));
      return fmt::format("{},{}", *rc::gen::arbitrary<Index>(), *rc::gen::arbitrary<Index>());
    case ParamKind::dims: return param.integers_text(any_dims(0, 3, 3000));
    case ParamKind::free_dims: break;
  }
  Dims request = data;
  for (Index& extent : request) extent += any_between(0, 1) * any_between(0, 2 * extent);
  request[any_between(0, std::ssize(request) - 1)] = kFree;
  return param.integers_text(request);
}

Tensor any_offsets(const GlimpseGeometry& geometry, bool may_be_empty) {
  const Index each = any_between(may_be_empty ? 0 : 1, 3);
  const Dims dims = any_of(std::vector<Dims>{{geometry.in.images, 2},
                                             {geometry.in.images, each, 2},
                                             {geometry.in.images == 1 ? each : geometry.in.images, 2}});
  const double reach =
      geometry.coordinates.normalized ? 0.7 : static_cast<double>(geometry.in.height + geometry.in.width) / 3;
  return any_tensor(dims, DType::float32, reach);
}

// Boxes, thetas and grids, whose numbers are about as large as those that cover the whole image.
Tensor any_places(const Signature& signature, const CallLimits& limits) {
  const DType dtype =
      limits.float64_only
          ? DType::float64
          : any_of(std::array{DType::float32, DType::float32, DType::float64, DType::float16});
  const Index images = signature.op->offer<MeshOffer>()->images(signature).images;
  const Index each = any_between(limits.may_be_empty ? 0 : 1, 3);
  if (!signature.op->offer<Placement>())
    return any_tensor({images == 1 ? each : images, any_between(1, 5), any_between(1, 70), 2}, dtype, 0.8);
  const Placing placing = placing_of(signature);
  const Place whole =
      placing.fitted({}, Footprint::of({{0, placing.in.height}, {0, placing.in.width}})).place;
  Dims dims = any_of(std::vector<Dims>{{images}, {images, each}, {images == 1 ? each : images}});
  const Index count = element_count(dims);
  dims.insert(dims.end(), placing.place_dims.begin(), placing.place_dims.end());
  Tensor places = any_tensor(dims, dtype, 0.7 * std::ranges::max(whole));
  if (!placing.box_format || count == 0 || any_between(0, 2) > 0) return places;
  std::vector<double> rows = values_of(places);
  for (Index i = count - 1; i >= 0; --i)
    rows.insert(rows.begin() + 4 * i, static_cast<double>(any_between(0, images - 1)));
  return Tensor::from({count, 5}, rows);
}

// A workspace whose one step works on random data, where the op takes any of the data tried.
Workspace any_workspace(const Op& op, const CallLimits& limits) {
  for (int attempt = 0;; ++attempt) {
    Workspace workspace;
    const Dims dims =
        any_dims(attempt < 2 ? 0 : 2, attempt < 2 ? 5 : 4, limits.most_elements, limits.may_be_empty);
    const NodeId data = workspace.add(
        LoadedTensor{.tensor = any_tensor(dims, limits.float64_only ? DType::float64 : any_of(kAllDTypes))});
    const NodeId step = workspace.add(new_step(workspace, op, data));
    if (op.inputs.empty() || workspace.needed_for(step).contains(data)) return workspace;
    RC_PRE(attempt < 40);
  }
}

}  // namespace

std::string falsify(int trials, const std::function<void()>& property) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  if (!qEnvironmentVariableIsSet("RC_PARAMS")) {
    params.seed = 20261231;
    params.maxSuccess = trials;
  }
  params.disableShrinking = true;
  const auto result = rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata(), params);
  if (result.is<rc::detail::SuccessResult>()) return {};
  rc::detail::FailureResult failure;
  return result.match(failure) ? failure.description : "too many cases were discarded";
}

Index any_between(Index lo, Index hi) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(lo, hi + 1));
}

Dims any_dims(int least_rank, int most_rank, Index most_elements, bool may_be_empty) {
  Dims dims(any_between(least_rank, most_rank), 1);
  for (int turn = 0; turn < 2 * std::ssize(dims); ++turn) {
    Dims changed = dims;
    changed[any_between(0, std::ssize(dims) - 1)] =
        any_of(Dims{1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 13, 16, 17, 18, 31, 33, 65});
    if (element_count(changed) <= most_elements) dims = changed;
  }
  if (may_be_empty && !dims.empty() && any_between(0, 14) == 0)
    dims[any_between(0, std::ssize(dims) - 1)] = 0;
  return dims;
}

Dims any_index(const Dims& dims) { return unflatten(dims, any_between(0, element_count(dims) - 1)); }

Tensor any_tensor(const Dims& dims, DType dtype, double spread) {
  std::mt19937_64 random(any_between(0, 1 << 30));
  std::normal_distribution normal(0.0, spread);
  std::vector<double> values(element_count(dims));
  for (double& value : values) value = normal(random);
  return cast(Tensor::from(dims, values), dtype);
}

Call any_call(const Op& op, CallLimits limits) {
  Workspace workspace = any_workspace(op, limits);
  const Tensor data = workspace.tensors[0].tensor;
  for (std::size_t turn = 0; turn < 3 * op.params.size(); ++turn) {
    const Param& param = op.params[any_between(0, std::ssize(op.params) - 1)];
    Step changed =
        with_argument(workspace, workspace.steps[0], param.name, any_argument(param, data.dims()), {}, false);
    if (const auto* own = op.offer<SettingsOffer>();
        own && turn == 0 && !own->revealing(data.dims()).empty()) {
      changed = workspace.steps[0];
      for (const auto& [name, text] : any_of(own->revealing(data.dims()))) changed.arguments[name] = text;
    }
    const StepPlan plan = plan_step(workspace, {}, changed);
    const Index count = plan.signature ? element_count(plan.signature->output.shape.dims()) : kMaxIndex;
    if (count <= 20 * limits.most_elements && (count > 0 || limits.may_be_empty))
      workspace.steps[0] = changed;
  }
  Step& step = workspace.steps[0];
  if (op.offer<MeshOffer>()) {
    step.inputs[1] = any_places(plan_step(workspace, {}, step).signature.value(), limits);
  } else if (op.offer<Placement>()) {
    const GlimpseGeometry geometry = glimpse_geometry(plan_step(workspace, {}, step).signature.value());
    RC_PRE(geometry.level(geometry.scales - 1).glimpses.image_size() * geometry.in.images <
           40 * limits.most_elements);
    step.inputs[places_input(op)] = any_offsets(geometry, limits.may_be_empty);
  }
  const Specs specs = plan_step(workspace, {}, step).specs;
  std::vector<Tensor> inputs;
  std::string description = op.name;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    const InputKind kind = op.inputs[i].kind;
    const DType dtype =
        limits.float64_only ? DType::float64 : any_of(std::array{data.dtype(), any_of(kAllDTypes)});
    if (kind == InputKind::data && !op.inputs[i].is_optional) inputs.push_back(data);
    if (kind == InputKind::places) inputs.push_back(std::get<Tensor>(step.inputs[i]));
    if (kind == InputKind::gradient) inputs.push_back(any_tensor(specs[i].value().shape.dims(), dtype, 1));
    if (op.inputs[i].is_optional)
      inputs.push_back(limits.float64_only || any_between(0, 1) == 0 ? Tensor()
                                                                     : any_tensor(data.dims(), dtype, 1));
    if (inputs.back())
      description += fmt::format(" {}: {}", op.inputs[i].name, spec_text(inputs.back().spec()));
  }
  for (const auto& [name, text] : step.arguments) description += fmt::format(" {}={}", name, text);
  RC_LOG(description);
  return make_call(op, inputs, step.arguments);
}

void add_op_rows(const std::function<bool(const Op&)>& wanted) {
  QTest::addColumn<QString>("op");
  for (const Op& op : all_ops()) {
    if (!wanted || wanted(op)) QTest::newRow(op.name.c_str()) << QString::fromStdString(op.name);
  }
}

const Op& op_of_row() {
  QFETCH(QString, op);
  return op_named(op.toStdString());
}

}  // namespace fovea::test
