#include "core/code/snippets.h"

#include <fmt/format.h>

#include <set>

#include "core/code/origin.h"
#include "core/io/literal.h"
#include "core/offers/python_code.h"

namespace fovea {
namespace {

// The step and those it needs, earliest first.
std::vector<const Step*> chain_to(const Workspace& workspace, NodeId id) {
  const std::set<NodeId> needed = workspace.needed_for(id);
  std::vector<const Step*> chain;
  for (const Step& step : workspace.steps) {
    if (needed.contains(step.id)) chain.push_back(&step);
  }
  return chain;
}

std::string export_note(const Workspace& workspace, const Step& step, int input, const Origin& origin) {
  return fmt::format("First export the {} of {} as {}.", step.op->inputs[input].name,
                     workspace.label(step.id), origin.reference());
}

std::string converted_file(const Workspace& workspace, const Step& step, int input) {
  return free_file_name(
      workspace, fmt::format("step{}-{}-read", workspace.step_number(step.id), step.op->inputs[input].name));
}

Lines command_lines(const Workspace& workspace, const Step& step, const Signature& signature,
                    const std::string& output) {
  Lines lines;
  Lines words = {"fovea run " + step.op->name};
  const auto add_flag = [&](const std::string& name, const std::string& value) {
    words.push_back(flag_of(name) + "=" + shell_quote(value));
  };
  for (int i = 0; i < std::ssize(step.inputs); ++i) {
    std::optional<Origin> origin = origin_of(workspace, step, signature, i);
    if (!origin) continue;
    // The flags of a reading would apply to the command's other files too.
    if (origin->file && !origin->is_plain_file()) {
      lines.push_back(origin->convert_command(converted_file(workspace, step, i)));
      origin->file = {{converted_file(workspace, step, i)}};
    }
    if (origin->must_export) lines.push_back("# " + export_note(workspace, step, i, *origin));
    add_flag(step.op->inputs[i].name, origin->step != 0 ? step_file(workspace, origin->step)
                                      : origin->pattern ? pattern_text(*origin->pattern)
                                      : origin->literal ? literal_text(origin->literal)
                                                        : origin->reference());
  }
  for (const Param& param : step.op->params) {
    if (const auto text = param.write(signature.parsed_options)) add_flag(param.name, *text);
  }
  words.push_back("-o " + output);
  constexpr std::size_t kLineWidth = 100;
  lines.push_back(words[0]);
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (lines.back().size() + words[i].size() > kLineWidth) {
      lines.back() += " \\";
      lines.emplace_back(" ");
    }
    lines.back() += " " + words[i];
  }
  return lines;
}

std::string cpp_value(const Param& param, const std::string& text) {
  if (param.kind == ParamKind::choice) return fmt::format("fovea::{}::{}", param.enum_name, text);
  if (param.kind == ParamKind::real) return python_float(param.parse_number(text));
  if (param.kind == ParamKind::flag || param.kind == ParamKind::integer) return text;
  // The least 64-bit integer has no literal of its own.
  return "{" + replace_all(replace_all(text, ",", ", "), "-9223372036854775808", "INT64_MIN") + "}";
}

std::string cpp_input(const Workspace& workspace, const Origin& origin) {
  if (origin.step != 0) return fmt::format("step{}", workspace.step_number(origin.step));
  if (origin.pattern)
    return fmt::format("fovea::make_pattern({{fovea::PatternKind::{}, {{{}}}}})",
                       name_of(origin.pattern->kind), fmt::join(origin.pattern->dims, ", "));
  if (!origin.literal) return fmt::format("fovea::load_tensor({})", quoted_string(origin.reference()));
  Lines values;
  for (Index i = 0; i < origin.literal.size(); ++i) values.push_back(origin.literal.flat_at(i).text());
  for (std::string& value : values) value += value.find_first_of(".e") == std::string::npos ? ".0f" : "f";
  return fmt::format("fovea::Tensor::from<float>({{{}}}, {{{}}})", fmt::join(origin.literal.dims(), ", "),
                     join(values, ", "));
}

Lines cpp_lines(const Workspace& workspace, const Step& step, const Signature& signature) {
  Lines lines;
  Lines arguments;
  for (int i = 0; i < std::ssize(step.inputs); ++i) {
    std::optional<Origin> origin = origin_of(workspace, step, signature, i);
    if (origin && origin->file && (!origin->is_plain_file() || origin->report.needs_qt)) {
      const std::string converted = converted_file(workspace, step, i);
      lines.push_back(fmt::format("  if (std::system({}) != 0) std::abort();",
                                  quoted_string(origin->convert_command(converted))));
      origin->file = {{converted}};
    }
    if (origin && origin->must_export) lines.push_back("  // " + export_note(workspace, step, i, *origin));
    arguments.push_back(origin ? cpp_input(workspace, *origin) : "fovea::Tensor()");
  }
  Lines fields;
  for (const Param& param : step.op->params) {
    if (const auto text = param.write(signature.parsed_options))
      fields.push_back(fmt::format(".{} = {}", param.name, cpp_value(param, *text)));
  }
  if (!fields.empty()) arguments.push_back("{" + join(fields, ",\n       ") + "}");
  lines.push_back(fmt::format("  const fovea::Tensor step{} = fovea::{}(\n      {});",
                              workspace.step_number(step.id), step.op->name, join(arguments, ",\n      ")));
  return lines;
}

}  // namespace

std::string name_of(Language language) {
  constexpr std::array kNames = {"Command", "C++", "TensorFlow", "PyTorch"};
  return kNames[static_cast<std::size_t>(language)];
}

std::string snippet(const Workspace& workspace, NodeId id, Language language) {
  const Plans plans = plan_workspace(workspace);
  if (const auto& error = plans.at(id).error) throw Error(*error);
  if (language == Language::tensorflow || language == Language::pytorch) {
    return python_snippet(workspace, *workspace.step(id), plans.at(id).signature.value(),
                          language == Language::tensorflow ? Framework::tensorflow : Framework::pytorch);
  }
  Lines blocks;
  for (const Step* step : chain_to(workspace, id)) {
    const Signature& signature = plans.at(step->id).signature.value();
    blocks.push_back(join(language == Language::cpp
                              ? cpp_lines(workspace, *step, signature)
                              : command_lines(workspace, *step, signature,
                                              step->id == id ? free_file_name(workspace, "output")
                                                             : step_file(workspace, step->id)),
                          "\n"));
  }
  if (language == Language::command) return join(blocks, "\n") + "\n";
  return fmt::format(
      "#include <core/fovea.h>\n\nint main() {{\n{}\n  fovea::save_tensor(step{}, \"{}\");\n}}\n",
      join(blocks, "\n"), workspace.step_number(id), free_file_name(workspace, "output"));
}

}  // namespace fovea
