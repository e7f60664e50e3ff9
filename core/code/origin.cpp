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
  const bool is_offsets = step.op->inputs[input].role == InputRole::offsets;
  // Code gives an op its offsets as they are, so locations that are read otherwise must be written out anew.
  const bool reread = is_offsets && (step.reading != Reading() || (loaded && loaded->tensor.spec().table));
  if (id && !loaded && !reread) return Origin{.step = *id};
  if (loaded && loaded->origin.paths.size() == 1 && loaded->origin.reading == FileReading() && !reread)
    return Origin{.path = loaded->origin.paths[0], .entry = loaded->origin.entry};
  Tensor values = loaded ? loaded->tensor : (id ? Tensor() : std::get<Tensor>(step.inputs[input]));
  if (reread && values && values.size() <= kMostLiteralValues)
    values = cast(offsets_from(in_batch_order(values, step.reading,
                                              signature.spec(step.op->input_with(InputRole::data))),
                               step.reading, step.op->windows(signature)),
                  DType::float32);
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
