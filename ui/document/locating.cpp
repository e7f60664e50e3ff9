#include "ui/document/locating.h"

#include "core/engine/new_step.h"
#include "core/op/registry.h"
#include "core/tensor/values.h"
#include "ui/widgets/parts.h"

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

std::optional<Error> bind_locations(Session& session, NodeId id, NodeId source, PathAxes axes) {
  Document& document = session.document;
  const std::optional<GlimpseGeometry> geometry = geometry_of_step(document, id);
  if (!geometry || !spec_of(document.workspace(), document.plans(), source)) return std::nullopt;
  Step step = *document.workspace().step(id);
  step.inputs[step.op->input_with(InputRole::offsets)] = source;
  step.reading = {axes};
  guess_units(session.results.tensor_of(source), geometry->coordinates, step.arguments);
  document.select(id);
  std::optional<Error> error = document.replace_step(QObject::tr("Use locations"), step);
  if (!error && session.attention.input_mode() == InputMode::windows && session.glimpses.listed().size() > 1)
    session.attention.set_modes(InputMode::path, session.attention.output_mode());
  return error;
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

std::optional<Error> misfit_of(const std::string& name, const Spec& locations, Index images) {
  if (!possible_axes(locations, images).empty()) return std::nullopt;
  const std::string found = locations.table.images > 0
                                ? fmt::format("numbers {} images", locations.table.images)
                                : "has shape " + locations.shape.text();
  return Error(fmt::format("offsets: {0} {1}; locations for {2} images need [T,2], [{2},T,2] or [T,{2},2], "
                           "or columns named x and y",
                           name, found, images),
               "offsets");
}

std::optional<Error> use_locations(Session& session, NodeId step, NodeId source) {
  const Document& document = session.document;
  const QString topic = "locations";
  session.prompts.withdraw(topic);
  const std::optional<GlimpseGeometry> geometry = geometry_of_step(document, step);
  const std::optional<Spec> spec = spec_of(document.workspace(), document.plans(), source);
  if (!geometry || !spec)
    return Error("offsets: locations need a glimpse step whose images are there", "offsets");
  const Index images = geometry->in.images;
  const std::string name = document.workspace().label(source);
  const std::vector<PathAxes> readings = possible_axes(*spec, images);
  // The step's own rule has the better words for a table that is out of order.
  if (readings.size() == 1 || spec->table.images < 0)
    return bind_locations(session, step, source, readings.empty() ? PathAxes::by_image : readings[0]);
  if (std::optional<Error> error = misfit_of(name, *spec, images)) return error;
  Prompt question{QObject::tr("%1 is %2, and there are N = %3 images. How is it to be read?")
                      .arg(qs(name), qs(spec->shape.text()))
                      .arg(images)};
  for (const PathAxes axes : readings)
    question.answers.push_back(
        {qs(axes_text(axes, *spec, images)), [=, &session] { bind_locations(session, step, source, axes); }});
  question.about = {step, source};
  session.prompts.ask(topic, question);
  return std::nullopt;
}

}  // namespace fovea::ui
