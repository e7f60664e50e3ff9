#include "app/cli/shared.h"
#include "app/common/diff_report.h"
#include "core/analysis/error_map.h"
#include "core/base/error.h"
#include "core/identify/dumps.h"

namespace fovea::cli {
namespace {

void write_error_map(const Invocation& invocation, const Tensor& a, const Tensor& b, Metric metric,
                     const SaveOptions& options) {
  save_tensor(error_map(a, b, metric, invocation.context), invocation.flags.at("output"), options,
              invocation.context);
}

Report diff_tensors(const Invocation& invocation, Tolerance tolerance) {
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
  const Tensor input =
      invocation.has("input") ? load_flag("input", invocation.flags.at("input"), context) : Tensor();
  const Agreement agreement = agreement_of(a, b, tolerance, context);
  if (agreement.a.tensor && invocation.has("output"))
    write_error_map(invocation, agreement.a.tensor, b, metric, options);
  return diff_report(a, b, agreement, input, context);
}

// Two folders that load as batches are compared as such.
std::optional<Report> diff_batches(const Invocation& invocation, Tolerance tolerance) {
  if (!std::ranges::all_of(invocation.words,
                           [](const std::string& word) { return std::filesystem::is_directory(word); }))
    return std::nullopt;
  try {
    return diff_tensors(invocation, tolerance);
  } catch (const Error& error) {
    if (std::ranges::count(invocation.words, error.culprit()) == 0) throw;
    return std::nullopt;
  }
}

Report diff_any(const Invocation& invocation) {
  const Tolerance tolerance{number_flag(invocation, "rtol", 0), number_flag(invocation, "atol", 0)};
  const std::optional<std::array<Dump, 2>> dumps = dumps_of(invocation.words, invocation.context);
  if (!dumps) return diff_tensors(invocation, tolerance);
  const std::optional<Report> batches = diff_batches(invocation, tolerance);
  for (const char* flag : {"input", "output"}) {
    if (!batches && invocation.has(flag))
      refuse(flag, "applies to one pair of tensors; name each as FILE:NAME");
  }
  const DumpComparison comparison = compare_dumps((*dumps)[0], (*dumps)[1], tolerance, invocation.context);
  Report report = batches.value_or(Report{{{"equal", comparison.is_equal()}}});
  if (!batches || !comparison.pairs.empty()) add_dumps(report, comparison);
  return report;
}

int diff(const Invocation& invocation) {
  const Report report = diff_any(invocation);
  print_report(invocation, report);
  return report.json["equal"] == true ? kSuccess : kComparisonFailed;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .summary =
              "Compare two tensors, or two dumps name by name: abs(a - b) <= atol + rtol*abs(b), and NaN "
              "equals NaN.",
          .words = "A B",
          .least_words = 2,
          .most_words = 2,
          .flags = {{"rtol", "R", "The relative tolerance. [0]"},
                    {"atol", "A", "The absolute tolerance. [0]"},
                    {"input", "TENSOR",
                     "What both were made from: finds each one's steps, and says in which they part."},
                    {"output", "FILE", "Also write the error map, as .npy, .tif or .png."},
                    {"error", "KIND", "The map's error: absolute, relative or ulp. [absolute]"},
                    range_flag(),
                    json_flag()},
          .run = diff};
}

}  // namespace fovea::cli
