#include "ui/storage/nodes_json.h"

#include "core/io/resources.h"
#include "core/ops/registry.h"
#include "ui/storage/saved_names.h"

namespace fovea::ui {
namespace {

constexpr Index kLargestNodeId = 1000000000;

// The shorter way, as the path was given or with the links among its folders followed.
std::string path_from(const std::filesystem::path& folder, const std::filesystem::path& path) {
  std::error_code unknown;
  const std::filesystem::path given = path.lexically_relative(folder);
  const std::filesystem::path real =
      (weakly_canonical(path.parent_path(), unknown) / path.filename()).lexically_relative(folder);
  const auto climbs = [](const std::filesystem::path& way) {
    return std::count(way.begin(), way.end(), "..");
  };
  return !unknown && climbs(real) < climbs(given) ? real : given;
}

WrittenJson binding_json(const Binding& binding) {
  if (const auto* id = std::get_if<NodeId>(&binding)) return {{"from", *id}};
  if (const auto* tensor = std::get_if<Tensor>(&binding)) return kept_values_json(*tensor);
  if (const auto* pattern = std::get_if<Pattern>(&binding))
    return {{"pattern", saved_names::kPatterns[static_cast<int>(pattern->kind)]},
            {"shape", dims_text(pattern->dims)}};
  return {{"pattern", saved_names::kPatterns[static_cast<int>(std::get<GradientPattern>(binding).kind)]}};
}

Binding read_binding(const Field& field, const Input& input, const Workspace& earlier) {
  if (!field && input.is_optional) return {};
  if (field["from"]) return read_node_id(field["from"], earlier);
  if (!field["pattern"]) return read_kept_values(field);
  const auto kind = field["pattern"].word<PatternKind>(saved_names::kPatterns);
  if (input.kind == InputKind::gradient && !field["shape"]) return GradientPattern{kind};
  return Pattern{kind, field["shape"].dims()};
}

NodeId read_new_id(const Field& field, Workspace& workspace) {
  const auto id = static_cast<NodeId>(field.integer(1, kLargestNodeId));
  if (workspace.tensor(id) || workspace.step(id)) field.reject("a number that no other tensor or step has");
  workspace.last_id = std::max(workspace.last_id, id);
  return id;
}

FileOrigin read_origin(const Field& field, const std::filesystem::path& folder) {
  FileOrigin origin{.entry = field["entry"].bytes("")};
  if (field["sample"])
    origin.paths = {shipped_path("samples") / std::filesystem::path(field["sample"].text()).filename()};
  for (const Field& path : field["path"] ? std::vector{field["path"]} : field["paths"].items())
    origin.paths.push_back((folder / path.bytes()).lexically_normal());
  if (const Field raw = field["raw"])
    origin.reading.raw =
        RawLayout::parse(raw["dtype"].text(), raw["shape"].text(),
                         std::to_string(raw["offset"].integer(0, kMaxIndex)), raw["big_endian"].flag());
  for (const auto& [name, answer] : field["reading"].members()) {
    const auto choice = std::ranges::find(reading_choices(), name, &ReadingChoice::name);
    if (choice == reading_choices().end()) answer.reject("left out, since there is no such choice");
    origin.reading.choices[name] = choice->answers[answer.word<std::size_t>(choice->answers)];
  }
  return origin;
}

Step read_step(const Field& field, Workspace& earlier) {
  const Op& op = op_named(field["op"].text());
  Step step{read_new_id(field["id"], earlier), &op, read_arguments(field["parameters"], op)};
  for (const Input& input : op.inputs)
    step.inputs.push_back(read_binding(field["inputs"][input.name], input, earlier));
  for (const auto& [name, input] : field["inputs"].members()) {
    if (op.input_named(name) < 0) input.reject("left out, since " + op.name + " has no such input");
  }
  if (const Field follows = field["follows"]) {
    step.follows = read_node_id(follows, earlier);
    if (!earlier.step(step.follows) || earlier.step(step.follows)->op->name != op.forward)
      follows.reject("the id of this op's forward step");
  }
  const Field reading = field["locations"];
  for (const auto& [name, value] : reading.members()) {
    if (name != "axes" && name != "pairs" && name != "ignores_names")
      value.reject("left out, since locations have only axes, pairs and ignores_names");
  }
  step.reading.axes = reading["axes"].word<PathAxes>(saved_names::kPathAxes, PathAxes::by_image);
  step.reading.ignores_names = reading["ignores_names"].flag();
  if (reading["pairs"]) step.reading.x_first = reading["pairs"].word<bool>(saved_names::kPairOrders);
  return step;
}

}  // namespace

WrittenJson tensor_json(const LoadedTensor& loaded, const std::filesystem::path& folder,
                        const std::string& fingerprint) {
  WrittenJson json = {{"id", loaded.id}, {"name", bytes_json(loaded.name)}};
  const FileOrigin& origin = loaded.origin;
  if (!origin) {
    json["data"] = kept_values_json(loaded.tensor);
    return json;
  }
  const std::filesystem::path first = origin.paths[0];
  if (origin.paths.size() > 1) {
    for (const std::string& path : origin.paths) json["paths"].push_back(bytes_json(path_from(folder, path)));
  } else if (first.parent_path() == shipped_path("samples")) {
    json["sample"] = first.filename();
  } else {
    json["path"] = bytes_json(path_from(folder, first));
  }
  if (!origin.entry.empty()) json["entry"] = bytes_json(origin.entry);
  if (const std::optional<RawLayout>& raw = origin.reading.raw)
    json["raw"] = {{"dtype", name_of(raw->dtype)},
                   {"shape", dims_text(raw->dims)},
                   {"offset", raw->offset},
                   {"big_endian", raw->big_endian}};
  if (!origin.reading.choices.empty()) json["reading"] = origin.reading.choices;
  if (!fingerprint.empty()) json["fingerprint"] = fingerprint;
  return json;
}

WrittenJson step_json(const Step& step, const StepPlan& plan) {
  const Op& op = *step.op;
  WrittenJson json = {{"id", step.id},
                      {"op", op.name},
                      {"inputs", WrittenJson::object()},
                      {"parameters", WrittenJson::object()}};
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    if (!std::holds_alternative<std::monostate>(step.inputs[i]))
      json["inputs"][op.inputs[i].name] = binding_json(step.inputs[i]);
  }
  const Arguments values = plan.signature ? plan.signature->arguments() : step.arguments;
  Lines defaults;
  for (const Param& param : op.params) {
    if (!values.contains(param.name)) continue;
    json["parameters"][param.name] = values.at(param.name);
    if (!step.arguments.contains(param.name)) defaults.push_back(param.name);
  }
  if (!defaults.empty()) json["left_at_default"] = join(defaults, ",");
  if (step.follows != 0) json["follows"] = step.follows;
  if (step.reading != Reading())
    json["locations"]["axes"] = saved_names::kPathAxes[static_cast<int>(step.reading.axes)];
  if (step.reading.ignores_names) json["locations"]["ignores_names"] = true;
  if (step.reading.x_first)
    json["locations"]["pairs"] = saved_names::kPairOrders[*step.reading.x_first ? 1 : 0];
  return json;
}

NodeId read_node_id(const Field& field, const Workspace& workspace) {
  const auto id = static_cast<NodeId>(field.integer(1, kLargestNodeId));
  if (!workspace.tensor(id) && !workspace.step(id)) field.reject("the id of a tensor or an earlier step");
  return id;
}

Arguments read_arguments(const Field& field, const Op& op) {
  Arguments arguments;
  std::any options = op.default_options;
  for (const auto& [name, value] : field.members()) {
    const Param* param = op.param_named(name);
    if (!param) value.reject("left out, since " + op.name + " has no such parameter");
    const std::string& text = arguments[name] = value.text();
    try {
      param->read(text, Unknowns::refused, options);
    } catch (const Error&) {
      value.reject(param->accepted_text());
    }
  }
  return arguments;
}

Workspace read_nodes(const Field& root, const std::filesystem::path& folder) {
  Workspace workspace;
  for (const char* list : {"tensors", "steps"}) {
    if (!root[list]) root[list].reject("a list");
  }
  for (const Field& field : root["tensors"].items()) {
    LoadedTensor loaded{read_new_id(field["id"], workspace), field["name"].bytes(),
                        read_origin(field, folder)};
    loaded.tensor = loaded.origin ? Tensor::from<float>({0}, {}) : read_kept_values(field["data"]);
    if (loaded.origin) loaded.missing = field["fingerprint"].text("");
    workspace.tensors.push_back(loaded);
  }
  for (const Field& field : root["steps"].items()) workspace.steps.push_back(read_step(field, workspace));
  return workspace;
}

void release_defaults(const Field& root, Workspace& workspace) {
  const Plans plans = plan_workspace(workspace);
  const std::vector<Field> fields = root["steps"].items();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Step freer = workspace.steps[i];
    const std::string names = fields[i]["left_at_default"].text("");
    for (const std::string_view name : list_entries(names)) freer.arguments.erase(std::string(name));
    const std::optional<Signature>& saved = plans.at(freer.id).signature;
    const std::optional<Signature> freed = plan_step(workspace, plans, freer).signature;
    if (saved && freed && saved->arguments() == freed->arguments()) workspace.steps[i] = freer;
  }
}

}  // namespace fovea::ui
