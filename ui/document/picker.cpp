#include "ui/document/picker.h"
#include "core/analysis/lineage.h"
#include "core/base/update.h"

namespace fovea::ui {
namespace {

Insight study(const StepResult& result, const Pick& pick, const Context& context) {
  const Call& call = result.call;
  Insight insight{.pick = pick};
  const auto* plots = call.op->offer<ProfileOffer>();
  Dims at = pick.index;
  if (pick.side == kOutput) {
    Explanation explanation = explain(call, result.output, at, context);
    insight.text = std::move(explanation.steps);
    for (const Source& source : explanation.sources) insight.related[source.input].push_back(source.box);
  } else {
    Influence influence = trace_forward(call, pick.side, at);
    insight.text = std::move(influence.steps);
    insight.related[kOutput] = std::move(influence.outputs);
    if (!plots) return insight;
    // The ops with plots keep each element's flat position, or reduce to one value.
    at =
        unflatten(result.output.dims(), flat_index(call.inputs[pick.side].dims(), at) % result.output.size());
  }
  if (plots) insight.profile = plots->profile(call, result.output, at);
  if (plots && plots->curve) insight.curve = plots->curve(call, at);
  return insight;
}

}  // namespace

QString readout_text(const Tensor& tensor, const Dims& index, int channel_axis) {
  const bool colours = channel_axis >= 0 && channel_axis < tensor.rank() && tensor.dims()[channel_axis] <= 4;
  const Box box =
      colours ? Box::along(index, channel_axis, {0, tensor.dims()[channel_axis]}) : Box::of_element(index);
  Lines values;
  Dims at = box.start;
  do {
    values.push_back(tensor.at(at).text());
  } while (colours && ++at[channel_axis] < box.stop[channel_axis]);
  return QString::fromStdString(box.text() + " = " + join(values, "  "));
}

Picker::Picker(Document& document, Results& results) : document_(document), results_(results) {
  connect(&document, &Document::changed, this, &Picker::refresh);
  connect(&results, &Results::changed, this, &Picker::refresh);
}

void Picker::hover(const std::optional<Pick>& pick) {
  hovered_ = pick;
  refresh();
}

void Picker::pin(const Pick& pick) {
  hovered_.reset();
  pinned_ = pick;
  requested_ = {};
  announce_pin_ = true;
  refresh();
}

void Picker::resume(const Pick& pick) {
  pinned_ = pick;
  refresh();
}

void Picker::follow_view(const Arrangement& arrangement) {
  if (!update_changes(in_view_, arrangement)) return;
  // A pinned element moves with the sliders, so that it stays in view.
  for (std::size_t axis = 0;
       pinned_ && pinned_->side == kOutput && pinned_->index.size() == arrangement.roles.size() &&
       axis < arrangement.roles.size();
       ++axis) {
    if (arrangement.roles[axis] == AxisRole::slider) pinned_->index[axis] = arrangement.position[axis];
  }
  refresh();
  emit changed();
}

std::optional<std::pair<NodeId, Dims>> Picker::origin_element() const {
  const Step* step = document_.current_step();
  if (!step || !insight_.pick) return std::nullopt;
  const Pick& pick = *insight_.pick;
  std::optional<std::pair<NodeId, Dims>> origin;
  for (int input = 0; input < std::ssize(step->inputs); ++input) {
    const auto* source = std::get_if<NodeId>(&step->inputs[input]);
    if (!source || input == places_input(*step->op)) continue;
    if (pick.side == input) return std::pair(*source, pick.index);
    const auto read = insight_.related.find(input);
    if (read != insight_.related.end() && (!origin || input == step->op->main_input()))
      origin = {*source, element_to_follow(read->second, pick.index)};
  }
  return origin;
}

NodeId Picker::origin() const {
  const auto element = origin_element();
  return element ? element->first : 0;
}

void Picker::follow_back() {
  const auto element = origin_element();
  if (!element) return;
  document_.select(element->first);
  pin({kOutput, element->second});
}

Tensor Picker::tensor_on(int side) const {
  if (side == kOutput) return results_.tensor_of(document_.current());
  const StepResult* result = results_.current();
  return result && side < std::ssize(result->call.inputs) ? result->call.inputs[side] : Tensor();
}

std::optional<Pick> Picker::pick() const {
  for (const std::optional<Pick>& pick : {hovered_, pinned_}) {
    const Tensor tensor = pick ? tensor_on(pick->side) : Tensor();
    if (tensor && is_inside(tensor.dims(), pick->index)) return pick;
  }
  const Tensor output = tensor_on(kOutput);
  if (!output || output.size() == 0) return std::nullopt;
  const Arrangement arrangement =
      is_inside(output.dims(), in_view_.position) ? in_view_ : guess_arrangement(output.spec());
  Pick middle{kOutput, arrangement.position};
  for (const AxisRole role : {AxisRole::rows, AxisRole::columns}) {
    if (const int axis = arrangement.axis_with(role); axis >= 0) middle.index[axis] = output.dims()[axis] / 2;
  }
  return middle;
}

void Picker::refresh() {
  if (update_changes(node_, document_.current())) {
    hovered_.reset();
    pinned_.reset();
    job_.cancel();
    insight_ = {};
    emit changed();
  }
  const std::optional<Pick> wanted = pick();
  if (!update_changes(requested_, {wanted, tensor_on(kOutput)})) return;
  const auto show = [this](const Insight& insight) {
    insight_ = insight;
    emit changed();
    if (insight.pick == pinned_ && std::exchange(announce_pin_, false)) emit pinned();
  };
  const StepResult* result = results_.current();
  if (!wanted || !result) {
    job_.cancel();
    Insight plain{.pick = wanted};
    if (wanted)
      plain.text = {document_.workspace().label(node_) + index_text(wanted->index) + " = " +
                    tensor_on(kOutput).at(wanted->index).text()};
    return show(plain);
  }
  job_.start(
      [result = *result, wanted, backend = &results_.backend()](Context context) {
        context.backend = backend;
        return study(result, *wanted, context);
      },
      show);
}

}  // namespace fovea::ui
