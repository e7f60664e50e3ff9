#include "core/code/reference_page.h"
#include "core/offers/noise.h"

#include <fmt/core.h>

namespace fovea {

std::string default_text(const Op& op, const Param& param) {
  return param.required ? "required" : param.write(op.default_options).value_or(param.default_note);
}

std::string reference_page(const Op& op) {
  Lines lines = {"# " + op.name, "", op.summary, "", op.definition, ""};
  Lines cpp_arguments;
  if (!op.inputs.empty()) {
    lines.insert(lines.end(), {"| Input | Meaning |", "|---|---|"});
    for (const Input& input : op.inputs) {
      lines.push_back(fmt::format("| `{}` | {} |", input.name, input.help));
      cpp_arguments.push_back(input.name);
    }
    lines.emplace_back();
  }
  if (!op.params.empty()) {
    lines.insert(lines.end(), {"| Parameter | Takes | Default | Meaning |", "|---|---|---|---|"});
    Lines fields;
    for (const Param& param : op.params) {
      lines.push_back(fmt::format("| `{}` | {} | {} | {} |", param.name, param.accepted_text(),
                                  default_text(op, param), param.help));
      fields.push_back("." + param.name);
    }
    lines.emplace_back();
    cpp_arguments.push_back("{" + join(fields, ", ") + "}");
  }
  const auto [rtol, atol] = op.tolerance;
  lines.insert(lines.end(),
               {"```sh", fmt::format("fovea run {} {} -o out.npy", op.name, op.example), "```", "",
                fmt::format("In C++: `fovea::{}({})`.", op.name, join(cpp_arguments, ", ")), "",
                rtol == 0 && atol == 0
                    ? fmt::format("Every backend gives the same values{}.",
                                  op.offer<NoiseOffer>() && op.forward.empty()
                                      ? ", apart from rounding in a gaussian fill"
                                      : "")
                    : fmt::format("In float32, backends agree with `reference` within `{} + {}·abs(value)`.",
                                  atol, rtol),
                "", fmt::format("See also: [{0}](../{0}.md).", op.family), ""});
  return join(lines, "\n");
}

}  // namespace fovea
