#include "ui/document/locating.h"

#include "core/engine/new_step.h"
#include "core/ops/registry.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

std::optional<GlimpseGeometry> geometry_of_step(const Document& document, NodeId id) {
  const Step* step = document.workspace().step(id);
  if (!step || !step->op->windows) return std::nullopt;
  const std::optional<Spec>& data = document.plans().at(id).specs[step->op->input_with(InputRole::data)];
  try {
    return data ? std::optional(geometry_on(*step->op, step->arguments, *data)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Changes the step's units where the locations make no sense in them.
void guess_units(const Tensor& stored, Coordinates coordinates, Arguments& arguments) {
  constexpr Index kMostLookedAt = 256;
  const TableColumns& table = stored.spec().table;
  if (stored.size() == 0 || stored.rank() == 0 || coordinates.convention == Convention::ram) return;
  const Index pairs = stored.size() / stored.dims().back();
  const Index count = std::min(pairs, kMostLookedAt);
  const std::vector<double> values =
      read_operands(stored, {table ? table.y : 0, count, pairs / count * stored.dims().back()});
  const auto mostly = [&](const auto& holds) { return 2 * std::ranges::count_if(values, holds) > count; };
  if (!arguments.contains("normalized") && mostly([](double value) { return std::abs(value) > 2; })) {
    arguments["normalized"] = "false";
    arguments.emplace("centered", "false");
  } else if (!coordinates.normalized &&
             mostly([](double value) { return std::abs(value) < 1 && value != 0; })) {
    arguments.erase("normalized");
    arguments.erase("centered");
  }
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
  const Index images = geometry_of_step(document, step).value_or(GlimpseGeometry()).in.images;
  Prompt question{QObject::tr("%1 is %2, and there are N = %3 images. How is it to be read?")
                      .arg(qs(document.workspace().label(source)), qs(spec.shape.text()))
                      .arg(images)};
  for (const PathAxes axes : readings)
    question.answers.push_back(
        {qs(axes_text(axes, spec, images)), [=, &document] { change_axes(document, step, axes); }});
  question.about = {step, source};
  session.prompts.ask(kReadingTopic, question);
}

}  // namespace

NodeId add_glimpse_step(Workspace& workspace, NodeId images) {
  const Op& op = *std::ranges::find_if(
      all_ops(), [](const Op& candidate) { return static_cast<bool>(candidate.windows); });
  const Step step = new_step(workspace, op, images);
  return step.inputs[0] == Binding(images) ? workspace.add(step) : images;
}

std::vector<PathAxes> readings_for(const Document& document, NodeId step, const Spec& locations) {
  const std::optional<GlimpseGeometry> geometry = geometry_of_step(document, step);
  return geometry ? possible_axes(locations, geometry->in.images) : std::vector<PathAxes>();
}

void suit_layout(Step& step, const Spec& data, const Spec& locations) {
  if (data.shape.rank() != 3 || possible_axes(locations, data.shape[0]).empty()) return;
  if (possible_axes(locations, geometry_on(*step.op, step.arguments, data).in.images).empty())
    step.arguments["layout"] = name_of(Layout::nhw);
}

std::optional<Error> misfit_of(const std::string& name, const Spec& locations, Index images) {
  // The step's own rule has the better words for a table that is out of order.
  if (locations.table.images < 0 || !possible_axes(locations, images).empty()) return std::nullopt;
  const std::string held = images == 1 ? "one image" : fmt::format("{} images", images);
  return Error(locations.table.images > 0
                   ? fmt::format("offsets: the step has {}, and {} has locations for {}", held, name,
                                 locations.table.images)
                   : fmt::format("offsets: {0} has shape {1}; locations for {2} need [T,2], [{3},T,2] or "
                                 "[T,{3},2], or columns named x and y",
                                 name, locations.shape.text(), held, images),
               "offsets");
}

std::optional<Error> use_locations(Session& session, NodeId id, NodeId source, StatedReading stated) {
  Document& document = session.document;
  session.prompts.withdraw("locations");
  session.prompts.withdraw(kReadingTopic);
  const std::optional<Spec> spec = spec_of(document.workspace(), document.plans(), source);
  if (!geometry_of_step(document, id) || !spec)
    return Error("offsets: locations need a glimpse step whose images are there", "offsets");
  Step step = *document.workspace().step(id);
  const Spec data = document.plans().at(id).specs[step.op->input_with(InputRole::data)].value_or(Spec());
  suit_layout(step, data, *spec);
  const GlimpseGeometry geometry = geometry_on(*step.op, step.arguments, data);
  if (auto error = misfit_of(document.workspace().label(source), *spec, geometry.in.images)) return error;
  const std::vector<PathAxes> readings = possible_axes(*spec, geometry.in.images);
  step.inputs[step.op->input_with(InputRole::offsets)] = source;
  step.reading = {stated.axes.value_or(readings.empty() ? PathAxes::by_image : readings[0]), stated.x_first};
  guess_units(session.results.tensor_of(source), geometry.coordinates, step.arguments);
  document.select(id);
  if (auto error = document.replace_step(QObject::tr("Use locations"), step)) return error;
  if (session.attention.input_mode() == InputMode::windows && session.glimpses.listed().size() > 1)
    session.attention.set_modes(InputMode::path, session.attention.output_mode());
  if (!stated.axes) ask_for_reading(session, id, source);
  return std::nullopt;
}

void refresh_tensors(Session& session, const std::vector<LoadedTensor>& fresh) {
  Document& document = session.document;
  document.refresh_tensors(fresh);
  for (const Step& step : std::vector(document.workspace().steps)) {
    const auto* source = step.op->windows
                             ? std::get_if<NodeId>(&step.inputs[step.op->input_with(InputRole::offsets)])
                             : nullptr;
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
