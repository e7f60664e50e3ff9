#include "ui/document/locating.h"

#include <fmt/format.h>
#include "core/engine/new_step.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/placement/box_rows.h"
#include "core/placement/conventions.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

std::optional<Placing> placing_of_step(const Document& document, NodeId id) {
  const Step* step = document.workspace().step(id);
  if (!step || !step->op->offer<Placement>()) return std::nullopt;
  const std::optional<Spec>& data = document.plans().at(id).specs[step->op->main_input()];
  try {
    return data ? std::optional(placing_on(*step->op, step->arguments, *data)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Changes the step's units where the locations make no sense in them.
void suit_units(Step& step, const Spec& data, const Tensor& stored) {
  constexpr Index kMostLookedAt = 256;
  const Placement& placement = *step.op->offer<Placement>();
  if (!placement.suit_units || stored.size() == 0 || stored.rank() == 0) return;
  const TableColumns& table = stored.spec().table;
  const Index rows = stored.size() / stored.dims().back();
  const Index count = std::min(rows, kMostLookedAt);
  placement.suit_units(
      infer_on(*step.op, data, step.arguments),
      read_operands(stored, {table ? table.y : 0, count, rows / count * stored.dims().back()}),
      step.arguments);
}

// Takes the likeliest format for boxes, and tells whether there is another.
bool suit_convention(Step& step, const Spec& data, const Tensor& stored, const Arguments& stated) {
  if (step.op->offer<Placement>()->conventions.empty() || stored.size() == 0) return false;
  const std::vector<PlausibleConvention> plausible =
      plausible_conventions(*step.op, step.arguments, data, stored, step.reading, 0, stated);
  for (const auto& [name, text] : plausible.empty() ? Arguments() : plausible[0].arguments)
    step.arguments[name] = text;
  return plausible.size() > 1;
}

// A detector gives a fixed number of boxes, of which most are nothing.
std::optional<double> starting_least_score(const BoxNotes& notes) {
  constexpr std::size_t kFew = 20;
  constexpr double kLikely = 0.5;
  return notes.scores.size() > kFew && std::ranges::max(notes.scores) >= kLikely &&
                 std::ranges::min(notes.scores) < kLikely
             ? std::optional(kLikely)
             : std::nullopt;
}

constexpr const char* kReadingTopic = "reading";

void change_axes(Document& document, NodeId id, PathAxes axes) {
  Step step = *document.workspace().step(id);
  step.reading.axes = axes;
  document.replace_step(QObject::tr("Change reading"), step);
}

void ask_for_reading(Session& session, NodeId step, NodeId source) {
  Document& document = session.document;
  const Spec spec = spec_of(document.workspace(), document.plans(), source).value_or(Spec());
  const std::vector<PathAxes> readings = readings_for(document, step, spec);
  if (readings.size() < 2) return;
  const Placing placing = placing_of_step(document, step).value_or(Placing());
  Prompt question{QObject::tr("%1 is %2, and there are N = %3 images. How is it to be read?")
                      .arg(qs(document.workspace().label(source)), qs(spec.shape.text()))
                      .arg(placing.in.images)};
  for (const PathAxes axes : readings)
    question.answers.push_back(
        {qs(axes_text(axes, spec, placing)), [=, &document] { change_axes(document, step, axes); }});
  question.about = {step, source};
  session.prompts.ask(kReadingTopic, question);
}

}  // namespace

NodeId add_glimpse_step(Workspace& workspace, NodeId images, const Op* op) {
  const Step step = new_step(workspace, op ? *op : *std::ranges::find_if(all_ops(), gives_patches), images);
  return step.inputs[0] == Binding(images) ? workspace.add(step) : images;
}

bool has_pairs(const Spec& spec) {
  return spec.table || (spec.axes == ImageAxes::unknown &&
                        (spec.shape.rank() == 2 || spec.shape.rank() == 3) && spec.shape.dims().back() == 2);
}

const Op* op_placed_by(const Spec& spec) {
  const Dims& dims = spec.shape.dims();
  const auto is_shaped_for = [&](const Placement& placement) {
    const bool takes_boxes = !placement.conventions.empty();
    if (spec.boxes || has_pairs(spec)) return spec.boxes ? takes_boxes : placement.place_dims == Dims{2};
    const auto leading = std::ssize(dims) - std::ssize(placement.place_dims);
    // Four channels of a picture are no boxes.
    constexpr Index kLeastSide = 8;
    if (spec.axes != ImageAxes::unknown || leading < 1 || leading > 2 ||
        (leading == 2 && std::min(dims[0], dims[1]) >= kLeastSide && takes_boxes))
      return false;
    return Dims(dims.begin() + leading, dims.end()) == placement.place_dims ||
           (takes_boxes && leading == 1 && dims[1] == 5);
  };
  const auto found = std::ranges::find_if(
      all_ops(), [&](const Op& op) { return gives_patches(op) && is_shaped_for(*op.offer<Placement>()); });
  return found == all_ops().end() ? nullptr : &*found;
}

std::vector<PathAxes> readings_for(const Document& document, NodeId step, const Spec& locations) {
  const std::optional<Placing> placing = placing_of_step(document, step);
  return placing ? possible_axes(locations, *placing) : std::vector<PathAxes>();
}

void suit_layout(Step& step, const Spec& data, const Spec& locations) {
  if (data.shape.rank() != 3 || !step.op->param_named("layout")) return;
  Placing placing = placing_on(*step.op, step.arguments, data);
  if (!possible_axes(locations, placing).empty()) return;
  placing.in.images = data.shape[0];
  if (!possible_axes(locations, placing).empty()) step.arguments["layout"] = name_of(Layout::nhw);
}

std::optional<Error> misfit_of(const std::string& name, const Spec& locations, const Placing& placing) {
  const Index images = placing.in.images;
  // The step's own rule has the better words for a table that is out of order.
  if ((locations.table.images < 0 && placing.is_pair()) || !possible_axes(locations, placing).empty())
    return std::nullopt;
  const std::string held = images == 1 ? "one image" : fmt::format("{} images", images);
  const std::string cause =
      locations.table.images > 0 && placing.is_pair()
          ? fmt::format("the step has {}, and {} has locations for {}", held, name, locations.table.images)
          : fmt::format("{0} has shape {1}; locations for {2} need [T,{4}], [{3},T,{4}] or [T,{3},{4}]{5}",
                        name, locations.shape.text(), held, images, fmt::join(placing.place_dims, ","),
                        placing.is_pair() ? ", or columns named x and y" : "");
  return Error(placing.input + ": " + cause, placing.input);
}

std::optional<Error> use_locations(Session& session, NodeId id, NodeId source, const StatedReading& stated) {
  Document& document = session.document;
  session.prompts.withdraw("locations");
  session.prompts.withdraw(kReadingTopic);
  std::optional<Spec> spec = spec_of(document.workspace(), document.plans(), source);
  if (!placing_of_step(document, id) || !spec)
    return Error("locations need a glimpse step whose images are there");
  Step step = *document.workspace().step(id);
  const Spec data = document.plans().at(id).specs[step.op->main_input()].value_or(Spec());
  const Tensor loaded = session.results.tensor_of(source);
  const Tensor stored =
      step.op->offer<Placement>()->conventions.empty() ? loaded : with_scores_set_apart(loaded);
  if (stored != loaded) spec = stored.spec();
  // A table of boxes may not be readable in the step's format.
  const bool has_other_conventions = suit_convention(step, data, stored, stated.arguments);
  suit_layout(step, data, *spec);
  const Placing placing = placing_on(*step.op, step.arguments, data);
  if (auto error = misfit_of(document.workspace().label(source), *spec, placing)) return error;
  const std::vector<PathAxes> readings = possible_axes(*spec, placing);
  step.inputs[places_input(*step.op)] = stored == loaded ? Binding(source) : Binding(stored);
  step.reading = {stated.axes.value_or(readings.empty() ? PathAxes::by_image : readings[0]), stated.x_first};
  suit_units(step, data, stored);
  document.select(id);
  if (auto error = document.replace_step(QObject::tr("Use locations"), step)) return error;
  session.glimpses.set_least_score(starting_least_score(session.glimpses.notes()));
  session.glimpses.set_asks_convention(has_other_conventions);
  // Boxes are mostly several things at one time.
  if (!placing.box_format && session.attention.input_mode() == InputMode::windows &&
      session.glimpses.listed().size() > 1)
    session.attention.set_modes(InputMode::path, session.attention.output_mode());
  if (!stated.axes) ask_for_reading(session, id, source);
  return std::nullopt;
}

void refresh_tensors(Session& session, const std::vector<LoadedTensor>& fresh) {
  Document& document = session.document;
  document.refresh_tensors(fresh);
  for (const Step& step : std::vector(document.workspace().steps)) {
    const auto* source =
        step.op->offer<Placement>() ? std::get_if<NodeId>(&step.inputs[places_input(*step.op)]) : nullptr;
    const std::optional<Spec> spec = document.plans().at(step.id).locations;
    if (!source || !spec || spec->table.images != 0) continue;
    const std::vector<PathAxes> readings = readings_for(document, step.id, *spec);
    const auto asked = session.prompts.all().find(kReadingTopic);
    if (readings.size() < 2 && asked != session.prompts.all().end() && asked->second.about[0] == step.id)
      session.prompts.withdraw(kReadingTopic);
    if (readings.empty() || !document.plans().at(step.id).error ||
        std::ranges::count(readings, step.reading.axes) > 0)
      continue;
    change_axes(document, step.id, readings[0]);
    ask_for_reading(session, step.id, *source);
  }
}

}  // namespace fovea::ui
