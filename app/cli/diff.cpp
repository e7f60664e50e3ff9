#include "app/cli/shared.h"
#include "core/analysis/error_map.h"
#include "core/base/error.h"
#include "core/identify/plain_differences.h"

namespace fovea::cli {
namespace {

int diff(const Invocation& invocation) {
  const Tolerance tolerance{number_flag(invocation, "rtol", 0), number_flag(invocation, "atol", 0)};
  const Param metric_param{
      .name = "error", .kind = ParamKind::choice, .choices = {"absolute", "relative", "ulp"}};
  const auto metric =
      static_cast<Metric>(invocation.has("error") ? metric_param.parse_integers(invocation.flags.at("error"),
                                                                                Unknowns::refused)[0]
                                                  : 0);
  const SaveOptions options = invocation.has("output") ? save_options(invocation) : SaveOptions();
  const Context& context = invocation.context;
  const Tensor a = tensor_from_argument(invocation.words[0], context);
  const Tensor b = tensor_from_argument(invocation.words[1], context);

  Json report = {{"equal", false},
                 {"mismatches", nullptr},
                 {"max_abs_error", nullptr},
                 {"worst_index", nullptr},
                 {"dtypes", Json::array({name_of(a.dtype()), name_of(b.dtype())})},
                 {"shapes", Json::array({a.dims(), b.dims()})}};
  Lines lines;
  if (a.dtype() != b.dtype())
    lines.push_back(fmt::format("The types differ: {} and {}. They are compared by value.",
                                name_of(a.dtype()), name_of(b.dtype())));
  if (a.dims() != b.dims()) {
    lines.push_back(shape_disagreement(a, b));
  } else {
    const Difference difference = compare(a, b, tolerance, context);
    if (invocation.has("output"))
      save_tensor(error_map(a, b, metric, context), invocation.flags.at("output"), options, context);
    report["equal"] = difference.mismatches == 0;
    report["mismatches"] = difference.mismatches;
    report["max_abs_error"] = json_number(difference.max_abs_error);
    if (a.size() > 0) report["worst_index"] = unflatten(a.dims(), difference.worst);
    lines.push_back(difference_text(difference, a.size()));
    if (difference.max_abs_error > 0) {
      lines.push_back(fmt::format("The worst is at {}: {} and {}.",
                                  index_text(unflatten(a.dims(), difference.worst)),
                                  a.flat_at(difference.worst).text(), b.flat_at(difference.worst).text()));
    }
  }
  report["message"] = join(lines, " ");
  invocation.has("json") ? print_json(report) : print_lines(lines);
  return report["equal"] == true ? kSuccess : kComparisonFailed;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .summary = "Compare two tensors: abs(a - b) <= atol + rtol*abs(b), and NaN equals NaN.",
          .words = "A B",
          .least_words = 2,
          .most_words = 2,
          .flags = {{"rtol", "R", "The relative tolerance. [0]"},
                    {"atol", "A", "The absolute tolerance. [0]"},
                    {"output", "FILE", "Also write the error map, as .npy, .tif or .png."},
                    {"error", "KIND", "The map's error: absolute, relative or ulp. [absolute]"},
                    range_flag(),
                    json_flag()},
          .run = diff};
}

}  // namespace fovea::cli
