#include "core/code/origin.h"

#include <cmath>

#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kMostLiteralValues = 256;

bool suits_literal(const Tensor& tensor) {
  if (tensor.dtype() != DType::float32 || tensor.size() == 0 || tensor.size() > kMostLiteralValues)
    return false;
  return std::all_of(tensor.data<float>(), tensor.data<float>() + tensor.size(),
                     [](float value) { return std::isfinite(value); });
}

}  // namespace

std::optional<Origin> origin_of(const Workspace& workspace, const Step& step, const Signature& signature,
                                int input) {
  if (!signature.specs[input]) return std::nullopt;
  if (auto pattern = pattern_of(step, signature, input)) return Origin{.pattern = pattern};
  const auto* id = std::get_if<NodeId>(&step.inputs[input]);
  const LoadedTensor* loaded = id ? workspace.tensor(*id) : nullptr;
  // Code gives an op its places as they are, so locations that are read otherwise must be written out anew.
  const bool reread = input == places_input(*step.op) &&
                      (step.reading != Reading() || (loaded && has_named_columns(loaded->tensor.spec())));
  if (id && !loaded && !reread) return Origin{.step = *id};
  if (loaded && loaded->origin && !reread)
    return Origin{.file = loaded->origin, .report = report_of(loaded->tensor)};
  Tensor values = loaded ? loaded->tensor : (id ? Tensor() : std::get<Tensor>(step.inputs[input]));
  if (reread && values && values.size() <= kMostLiteralValues)
    values = cast(read_places(values, step.reading, signature), DType::float32);
  if (suits_literal(values)) return Origin{.literal = values};
  const std::string stem =
      fmt::format("step{}-{}", workspace.step_number(step.id), step.op->inputs[input].name);
  return Origin{.file = {{stem + ".npy"}}, .report = {.python = PythonReader::numpy}, .must_export = true};
}

Lines Origin::convert_arguments() const {
  if (pattern) return {pattern_text(*pattern)};
  Lines words = file.reading.flags();
  for (const std::string& path : file.paths.size() == 1 ? Lines{reference()} : file.paths)
    words.push_back(path.starts_with('-') ? "./" + path : path);
  return words;
}

std::string Origin::convert_command(const std::string& output) const {
  std::string command = "fovea convert";
  for (const std::string& word : convert_arguments()) command += " " + shell_quote(word);
  return command + " -o " + output;
}

std::string free_file_name(const Workspace& workspace, std::string stem) {
  const auto has_name = [&](const std::string& path) {
    return std::filesystem::path(path).filename() == stem + ".npy";
  };
  while (std::ranges::any_of(workspace.tensors, [&](const LoadedTensor& loaded) {
    return std::ranges::any_of(loaded.origin.paths, has_name);
  }))
    stem += "-new";
  return stem + ".npy";
}

std::vector<const Step*> steps_for(const Workspace& workspace, NodeId step) {
  const std::set<NodeId> needed = workspace.needed_for(step);
  std::vector<const Step*> steps;
  for (const Step& each : workspace.steps) {
    if (needed.contains(each.id)) steps.push_back(&each);
  }
  return steps;
}

std::string step_file(const Workspace& workspace, NodeId step) {
  return free_file_name(workspace, fmt::format("step{}", workspace.step_number(step)));
}

std::string quoted_string(std::string_view text) {
  std::string quoted = "\"";
  const bool is_text = is_utf8(text);
  for (const unsigned char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c < ' ' || (c >= 0x80 && !is_text) ? fmt::format("\\{:03o}", c)
                                                 : std::string(1, static_cast<char>(c));
  }
  return quoted + '"';
}

}  // namespace fovea
