#include "core/suites/revealing_cases.h"

#include <set>

#include <cmath>
#include "core/engine/engine.h"
#include "core/engine/new_step.h"
#include "core/offers/noise.h"
#include "core/offers/settings.h"
#include "core/op/backend.h"
#include "core/op/gradient.h"
#include "core/placement/places.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

Tensor with_values_changed(const Tensor& tensor, const std::function<double(Index, double)>& change) {
  std::vector<double> values = read_operands(tensor, {0, tensor.size()});
  for (Index i = 0; i < tensor.size(); ++i) values[i] = change(i, values[i]);
  return cast(Tensor::from(tensor.dims(), values), tensor.dtype());
}

// Windows on each edge and corner, in the middle, and wholly outside, with the values just beside them on
// which truncation and rounding part ways.
Tensor edge_places(const Placing& placing) {
  const ImageGeometry& in = placing.in;
  const auto h = static_cast<double>(in.height);
  const auto w = static_cast<double>(in.width);
  const std::vector<std::pair<double, double>> points = {
      {0, 0},         {h, w},       {0, w},        {h, 0.5},
      {h / 2, w / 2}, {0.49, 1.51}, {-0.5, w / 3}, {h / 3 + 0.99, w - 1},
      {-3 * h, 4 * w}};
  return build_places(placing, std::ssize(points), [&](Index i) {
    const auto [y, x] = points[(i + i / points.size()) % points.size()];
    return place_anchored_at(placing, {x, y});
  });
}

Lines other_values(const Param& param, const Dims& data) {
  switch (param.kind) {
    case ParamKind::flag: return {"false"};
    case ParamKind::choice: return param.choices;
    case ParamKind::integer: return {"0", "1", "2", "3", "4"};
    case ParamKind::text: return {};
    case ParamKind::reals:
    case ParamKind::real: return {"0.25", "0.75", "1.3"};
    case ParamKind::size: return {"1,1", "3,5", "4,7", "40,2"};
    case ParamKind::seed: return {"1,2", "-1,-2", "9223372036854775807,-9223372036854775808", "10845086,0"};
    case ParamKind::dims: return {"", "0", "1", "7", "3,11", "1025"};
    case ParamKind::free_dims: break;
  }
  Lines lossy;
  for (const Index extra : {1, 2}) {
    Dims request = data;
    for (Index& extent : request) extent += extra;
    request.back() = kFree;
    lossy.push_back(param.integers_text(request));
  }
  return lossy;
}

class CaseMaker {
 public:
  CaseMaker(const Op& op, const Context& context) : op_(op), context_(context) {
    context_.backend = &reference_backend();
  }

  // Nothing if the op does not take this data.
  std::optional<Workspace> start_on(const Tensor& data) const {
    Workspace workspace;
    const NodeId id = workspace.add(LoadedTensor{.tensor = data});
    Step step = new_step(workspace, op_, id);
    // Others' noise has no seed, so only the cases about the fill use any.
    step.arguments = without_noise(op_, step.arguments);
    if (!op_.forward.empty()) step.inputs[upstream_input(op_)] = GradientPattern{PatternKind::random};
    const bool takes_it = op_.inputs.empty() || step.inputs[op_.main_input()] == Binding(id);
    workspace.add(step);
    return takes_it ? std::optional(workspace) : std::nullopt;
  }

  void add(const std::string& label, std::optional<Workspace> workspace) {
    const std::optional<Signature> signature =
        workspace ? plan_step(*workspace, {}, workspace->steps[0]).signature : std::nullopt;
    // A suite's files cannot hold bfloat16.
    if (!signature || signature->output.dtype == DType::bfloat16 ||
        !seen_.emplace(op_.inputs.empty() ? 0 : workspace->tensors[0].tensor.id(), signature->arguments())
             .second)
      return;
    if (const int places = places_input(op_); places >= 0)
      workspace->steps[0].inputs[places] = edge_places(placing_of(*signature));
    Engine().evaluate(*workspace, {}, context_, [&](NodeId, const StepResult& result) {
      if (result.output)
        cases_.push_back({fmt::format("{:02}-{}", cases_.size(), label), result.call, result.output,
                          "Fovea's reference backend"});
    });
  }

  void vary_parameters(const Workspace& base) {
    for (const Param& param : op_.params) {
      for (const std::string& text : other_values(param, base.tensors[0].tensor.dims())) {
        Workspace varied = base;
        varied.steps[0] = with_argument(base, base.steps[0], param.name, text, {}, false);
        add(param.name + "-" + replace_all(text, ",", "_"), varied);
        // A convention shows most of its surprises away from the default mode.
        for (const Param& flag : op_.params) {
          if (param.name != "convention" || flag.kind != ParamKind::flag) continue;
          for (const bool alone : {true, false}) {
            Workspace flagged = varied;
            for (const Param& other : op_.params) {
              if (other.kind == ParamKind::flag && (!alone || &other == &flag))
                flagged.steps[0].arguments[other.name] = "false";
            }
            add(text + "-not-" + (alone ? flag.name : "either"), flagged);
          }
        }
      }
    }
  }

  void try_own_settings(const Tensor& data) {
    const auto* offer = op_.offer<SettingsOffer>();
    std::optional<Workspace> workspace = offer ? start_on(data) : std::nullopt;
    for (const Arguments& arguments : workspace ? offer->revealing(data.dims()) : std::vector<Arguments>()) {
      std::string label = name_of(data.dtype());
      for (const auto& argument : arguments) label += "-" + argument.second.substr(0, 20);
      std::ranges::replace_if(
          label, [](char c) { return c == ',' || c == ':' || c == '.'; }, '_');
      workspace->steps[0].arguments = arguments;
      add(label, workspace);
    }
  }

  std::vector<Recording> finish() { return std::move(cases_); }

 private:
  const Op& op_;
  Context context_;
  std::set<std::pair<std::uint64_t, Arguments>> seen_;
  std::vector<Recording> cases_;
};

}  // namespace

std::vector<Recording> revealing_cases(const Op& op, const Context& context) {
  CaseMaker maker(op, context);
  const bool matrix = op.inputs.empty() || op.trial_data.dims.size() == 2;
  // A ramp names each element, which suits ops that move them; ops that calculate need values of both signs.
  const PatternKind kind = op.trial_data.kind;
  const Tensor usual =
      make_pattern({kind, matrix ? Dims{5, 36} : Dims{2, 6, 12, op.offer<Placement>() ? 3 : 36}});
  maker.add(name_of(kind), maker.start_on(usual));
  maker.vary_parameters(maker.start_on(usual).value());
  if (op.inputs.empty()) return maker.finish();
  if (op.offer<SettingsOffer>()) {
    const Tensor noise = make_pattern({PatternKind::random, {2, 9, 11, 3}});
    maker.try_own_settings(noise);
    maker.try_own_settings(
        cast(with_values_changed(noise, [](Index, double v) { return 128 + 90 * v; }), DType::uint8));
  }

  const std::vector<Dims> awkward =
      matrix ? std::vector<Dims>{{1, 1}, {3, 7}, {2, 17}, {7, 33}, {2, 1025}, {0, 4}}
             : std::vector<Dims>{{1, 1, 1, 1}, {1, 5, 7, 4}, {3, 2, 34, 9}, {1, 9, 3, 17}, {2, 4, 2, 68}};
  for (const Dims& dims : awkward)
    maker.add("shape-" + replace_all(Param{}.integers_text(dims), ",", "x"),
              maker.start_on(make_pattern({kind, dims})));
  for (const DType dtype : {DType::float16, DType::float64, DType::uint8}) {
    maker.add(name_of(dtype), maker.start_on(cast(with_values_changed(usual,
                                                                      [&](Index, double v) {
                                                                        return dtype == DType::uint8
                                                                                   ? std::fmod(
                                                                                         std::abs(7 * v), 251)
                                                                                   : v;
                                                                      }),
                                                  dtype)));
  }
  const Index length = usual.dims().back();
  const std::vector<std::pair<std::string, std::function<double(Index, double)>>> extremes = {
      {"large-offset", [](Index, double v) { return v + 1000; }},
      {"all-negative", [](Index, double v) { return -1000 - std::abs(v); }},
      {"one-large-among-small", [=](Index i, double v) { return i % length == 0 ? 1e4 : v / 100; }},
      {"minus-infinity", [](Index i, double v) { return i % 7 == 3 ? -INFINITY : v; }},
      {"nan-and-infinity",
       [=](Index i, double v) { return i == 2 ? NAN : (i == 3 * length - 1 ? INFINITY : v); }}};
  for (const auto& [label, change] : extremes)
    maker.add(label, maker.start_on(with_values_changed(usual, change)));
  return maker.finish();
}

}  // namespace fovea
