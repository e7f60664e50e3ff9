#include "ui/storage/migration.h"

#include "core/io/streams.h"
#include "core/io/tensor_file.h"

namespace fovea::ui {
namespace {

bool is_first_of_several_arrays(const FileOrigin& origin, const Context& context) {
  if (origin.paths.size() != 1 || !origin.entry.empty() || origin.reading.raw) return false;
  try {
    const Format* format = format_of(origin.paths[0]);
    return format && format->name == npy_format().name &&
           open_tensor_file(origin.paths[0], context).entries.size() > 1;
  } catch (const Error&) {
    return false;
  }
}

// Names were matched only with a batch of as many files, and only where the step read that batch itself.
bool was_paired_in_turn(const Workspace& workspace, const Step& step, const StepPlan& plan) {
  const int data_input = step.op->main_input();
  if (!plan.locations || !plan.locations->table.names || !plan.specs[data_input]) return false;
  const TableColumns& table = plan.locations->table;
  const Spec& data = *plan.specs[data_input];
  const auto* source = std::get_if<NodeId>(&step.inputs[data_input]);
  const LoadedTensor* images = source ? workspace.tensor(*source) : nullptr;
  std::error_code unknown;
  const bool is_batch =
      images && images->origin &&
      (images->origin.paths.size() > 1 || std::filesystem::is_directory(images->origin.paths[0], unknown));
  if (is_batch && !table.names_are_numbers && data.files && std::ssize(*data.files) == table.images)
    return false;
  try {
    return !std::ranges::is_sorted(positions_in_batch(*plan.locations, {}, data, Placing()));
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

Lines OldReadings::notes(const Workspace& workspace) const {
  Lines lines;
  for (const NodeId id : sources)
    lines.push_back(
        fmt::format("{} is read as when this workspace was saved: {}", workspace.label(id),
                    join(FileReading{{}, workspace.tensor(id)->origin.reading.choices}.flags(), " ")));
  for (const NodeId id : first_arrays)
    lines.push_back(fmt::format("{} holds more than the first array, which this workspace was saved with",
                                workspace.label(id)));
  for (const NodeId id : paired_in_turn)
    lines.push_back(fmt::format(
        "{} pairs its table with the images in turn, as when it was saved, and not by their names",
        workspace.label(id)));
  return lines;
}

OldReadings assume_old_readings(Workspace& workspace, const Context& context) {
  OldReadings old;
  for (LoadedTensor& loaded : workspace.tensors) {
    if (!loaded.origin) continue;
    loaded.origin.reading.choices = {{"first_row", "values"},      {"text_cells", "skip"},
                                     {"empty_rows", "skip"},       {"empty_columns", "skip"},
                                     {"comment_marks", "comment"}, {"large_integers", "round"},
                                     {"animation", "first"},       {"deep_palette", "indices"}};
    if (!is_first_of_several_arrays(loaded.origin, context)) continue;
    loaded.origin.entry = "0";
    old.first_arrays.push_back(loaded.id);
  }
  return old;
}

void settle_old_readings(Workspace& workspace, OldReadings& old) {
  for (const LoadedTensor& loaded : workspace.tensors) {
    if (!loaded.missing && !loaded.origin.reading.choices.empty()) old.sources.push_back(loaded.id);
  }
  Plans plans;
  for (Step& step : workspace.steps) {
    step.reading.ignores_names = was_paired_in_turn(workspace, step, plan_step(workspace, plans, step));
    if (step.reading.ignores_names) old.paired_in_turn.push_back(step.id);
    plans[step.id] = plan_step(workspace, plans, step);
  }
}

}  // namespace fovea::ui
