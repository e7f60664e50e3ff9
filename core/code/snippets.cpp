#include "core/code/snippets.h"

#include <fmt/format.h>

#include <set>

#include "core/code/origin.h"
#include "core/code/python_snippet.h"
#include "core/engine/chain.h"
#include "core/io/literal.h"
#include "core/offers/python_code.h"

namespace fovea {
namespace {

std::string export_note(const Workspace& workspace, const Step& step, int input, const Origin& origin) {
  return fmt::format("First export the {} of {} as {}.", step.op->inputs[input].name,
                     workspace.label(step.id), origin.reference());
}

std::string converted_file(const Workspace& workspace, const Step& step, int input) {
  return free_file_name(
      workspace, fmt::format("step{}-{}-read", workspace.step_number(step.id), step.op->inputs[input].name));
}

// Adds to `before` what must be done ahead of the command.
Link link_of(const Workspace& workspace, const Step& step, const Signature& signature, Lines& before) {
  Link link{step.op, {}, signature.arguments()};
  for (int i = 0; i < std::ssize(step.inputs); ++i) {
    std::optional<Origin> origin = origin_of(workspace, step, signature, i);
    if (!origin) continue;
    // The flags of a reading would apply to the command's other files too.
    if (origin->file && !origin->is_plain_file()) {
      before.push_back(origin->convert_command(converted_file(workspace, step, i)));
      origin->file = {{converted_file(workspace, step, i)}};
    }
    if (origin->must_export) before.push_back("# " + export_note(workspace, step, i, *origin));
    link.inputs[step.op->inputs[i].name] = origin->step != 0 ? step_file(workspace, origin->step)
                                           : origin->pattern ? pattern_text(*origin->pattern)
                                           : origin->literal ? literal_text(origin->literal)
                                                             : origin->reference();
  }
  return link;
}

// Each link starts a line.
void add_command(Lines& lines, const Chain& chain, const std::string& output) {
  constexpr std::size_t kLineWidth = 100;
  Lines words = chain_words(chain, shell_quote);
  words.push_back("-o " + output);
  lines.emplace_back("fovea run");
  for (const std::string& word : words) {
    if (word == "then" || lines.back().size() + word.size() > kLineWidth) {
      lines.back() += " \\";
      lines.emplace_back(" ");
    }
    lines.back() += " " + word;
  }
}

// A step whose result only the next one reads, as its first input, needs no file.
std::string command_snippet(const Workspace& workspace, const Plans& plans,
                            const std::vector<const Step*>& steps) {
  std::map<NodeId, int> readers;
  for (const Step* step : steps) {
    for (const Binding& input : step->inputs) {
      if (const auto* source = std::get_if<NodeId>(&input)) ++readers[*source];
    }
  }
  Lines lines;
  Chain chain;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = *steps[i];
    chain.push_back(link_of(workspace, step, plans.at(step.id).signature.value(), lines));
    if (chain.size() > 1) chain.back().inputs.erase(step.op->inputs[0].name);
    const Step* next = i + 1 < steps.size() ? steps[i + 1] : nullptr;
    if (next && !next->inputs.empty() && next->inputs[0] == Binding(step.id) && readers[step.id] == 1)
      continue;
    add_command(lines, chain, next ? step_file(workspace, step.id) : free_file_name(workspace, "output"));
    chain.clear();
  }
  return join(lines, "\n") + "\n";
}

std::string cpp_value(const Param& param, const std::string& text) {
  if (param.kind == ParamKind::choice)
    return fmt::format("fovea::{}::{}", param.enum_name, text == "bool" ? "boolean" : text);
  if (param.kind == ParamKind::text) return quoted_string(text);
  // An optional pair needs its type.
  if (param.kind == ParamKind::size && !param.required)
    return "std::array<fovea::Index, 2>{" + replace_all(text, ",", ", ") + "}";
  if (param.kind == ParamKind::real) return python_float(param.parse_number(text));
  if (param.kind == ParamKind::flag || param.kind == ParamKind::integer) return text;
  if (param.may_be_single && !parse_integer(text) && text.find(',') == std::string::npos)
    return "{static_cast<fovea::Index>(" + text + "U)}";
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
  constexpr std::array kNames = {"Command", "C++", "TensorFlow", "PyTorch", "Its own library"};
  return kNames[static_cast<std::size_t>(language)];
}

Language parse_language(std::string_view word, const std::string& culprit) {
  const Param language{.name = culprit,
                       .kind = ParamKind::choice,
                       .choices = {"command", "cpp", "tensorflow", "pytorch", "library"}};
  return static_cast<Language>(language.parse_integers(word, Unknowns::refused)[0]);
}

std::string snippet(const Workspace& workspace, NodeId id, Language language) {
  const Plans plans = plan_workspace(workspace);
  if (const auto& error = plans.at(id).error) throw Error(*error);
  const std::vector<const Step*> steps = steps_for(workspace, id);
  if (language == Language::command) return command_snippet(workspace, plans, steps);
  if (language == Language::library) return python_snippet(workspace, plans, steps, Dialect::numpy);
  if (language != Language::cpp)
    return python_snippet(workspace, plans, steps,
                          language == Language::tensorflow ? Dialect::tensorflow : Dialect::pytorch);
  Lines blocks;
  for (const Step* step : steps)
    blocks.push_back(join(cpp_lines(workspace, *step, plans.at(step->id).signature.value()), "\n"));
  return fmt::format(
      "#include <core/fovea.h>\n\nint main() {{\n{}\n  fovea::save_tensor(step{}, \"{}\");\n}}\n",
      join(blocks, "\n"), workspace.step_number(id), free_file_name(workspace, "output"));
}

}  // namespace fovea
