#include "core/code/origin.h"

#include <cmath>

namespace fovea {
namespace {

bool suits_literal(const Tensor& tensor) {
  constexpr Index kMostLiteralValues = 256;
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
  if (id && !loaded) return Origin{.step = *id};
  if (loaded && !loaded->path.empty()) return Origin{.path = loaded->path, .entry = loaded->entry};
  const Tensor& values = loaded ? loaded->tensor : std::get<Tensor>(step.inputs[input]);
  if (suits_literal(values)) return Origin{.literal = values};
  return Origin{
      .path = fmt::format("step{}-{}.npy", workspace.step_number(step.id), step.op->inputs[input].name),
      .must_export = true};
}

std::string step_file(const Workspace& workspace, NodeId step) {
  return fmt::format("step{}.npy", workspace.step_number(step));
}

std::string quoted_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\{:03o}", int{c}) : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace fovea
