#include "app/cli/shared.h"

#include <cmath>
#include "core/base/error.h"
#include "core/op/run.h"

namespace fovea::cli {

void print_json(const Json& json) { fmt::print("{}\n", json_text(json)); }

void print_lines(const Lines& lines) {
  for (const std::string& line : lines) fmt::print("{}\n", line);
}

void print_report(const Invocation& invocation, const Report& report) {
  invocation.has("json") ? print_json(report.json) : print_lines(report.lines);
}

Tensor load_flag(const std::string& flag, const std::string& argument, const Context& context) {
  try {
    return tensor_from_argument(argument, context);
  } catch (const Error& error) {
    refuse(flag, "{}", error.what());
  }
}

SaveOptions save_options(const Invocation& invocation) {
  SaveOptions options{.numbered = invocation.has("numbered")};
  if (invocation.has("range")) options.range = parse_range(invocation.flags.at("range"));
  if (invocation.has("bits")) {
    const Param bits{
        .name = "bits", .kind = ParamKind::choice, .choices = {"8", "16"}, .choice_values = {8, 16}};
    options.bits = static_cast<int>(bits.parse_integers(invocation.flags.at("bits"), Unknowns::refused)[0]);
  }
  require_writable_format(invocation.flags.at("output"), options);
  return options;
}

double number_flag(const Invocation& invocation, const std::string& flag, double fallback) {
  if (!invocation.has(flag)) return fallback;
  const double value = parse_real(invocation.flags.at(flag)).value_or(NAN);
  if (!std::isfinite(value) || value < 0)
    refuse(flag, "got '{}'; it takes a finite number of at least 0", invocation.flags.at(flag));
  return value;
}

Dims parse_index(const std::string& flag, std::string_view text) {
  return Param{.name = flag, .kind = ParamKind::dims, .min = 0}.parse_integers(text, Unknowns::refused);
}

}  // namespace fovea::cli
