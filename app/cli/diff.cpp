#include "app/cli/shared.h"
#include "core/analysis/error_map.h"
#include "core/base/error.h"
#include "core/identify/dumps.h"
#include "core/identify/ports.h"

namespace fovea::cli {
namespace {

struct DiffReport {
  Json json = Json::object();
  Lines lines;
};

Json agreement_json(const Agreement& agreement, bool is_compared, const Spec& a, const Spec& b) {
  const Difference& difference = agreement.difference;
  const auto known = [&](const Json& value) { return is_compared ? value : Json(); };
  return {{"equal", is_compared && !agreement.a.is_reordered && difference.mismatches == 0},
          {"mismatches", known(difference.mismatches)},
          {"max_abs_error", known(json_number(difference.max_abs_error))},
          {"worst_index",
           is_compared && difference.worst >= 0 ? Json(unflatten(b.shape.dims(), difference.worst)) : Json()},
          {"relative_error", known(json_number(agreement.relative_error))},
          {"axes", known(agreement.a.order)},
          {"dtypes", Json::array({name_of(a.dtype), name_of(b.dtype)})},
          {"shapes", Json::array({a.shape.dims(), b.shape.dims()})}};
}

void write_error_map(const Invocation& invocation, const Tensor& a, const Tensor& b, Metric metric,
                     const SaveOptions& options) {
  save_tensor(error_map(a, b, metric, invocation.context), invocation.flags.at("output"), options,
              invocation.context);
}

void add_ports(DiffReport& report, const PortComparison& ports) {
  Json steps = Json::array();
  for (const StepPair& step : ports.steps) {
    const auto side = [](const std::optional<Move>& move) {
      return move ? Json{{"op", move->op->name}, {"summary", move->phrase}, {"parameters", move->arguments}}
                  : Json();
    };
    steps.push_back(
        {{"a", side(step.moves[0])},
         {"b", side(step.moves[1])},
         {"differs", step.differs},
         {"relative_error", step.cost ? json_number(step.cost->relative_error) : Json()},
         {"max_abs_error", step.cost ? json_number(step.cost->difference.max_abs_error) : Json()}});
  }
  report.json["steps"] = steps;
  report.json["parting"] = ports.first_parting() ? Json(ports.first_parting() - ports.steps.data()) : Json();
  std::ranges::copy(ports.text(), std::back_inserter(report.lines));
}

DiffReport diff_tensors(const Invocation& invocation, Tolerance tolerance) {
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
  const Tensor& aligned = agreement.a.tensor;
  DiffReport report{agreement_json(agreement, static_cast<bool>(aligned), a.spec(), b.spec())};
  Lines& lines = report.lines;
  if (a.dtype() != b.dtype())
    lines.push_back(fmt::format("The types differ: {} and {}. They are compared by value.",
                                name_of(a.dtype()), name_of(b.dtype())));
  if (!agreement.a.remark.empty()) lines.push_back(agreement.a.remark);
  if (aligned) lines.push_back(difference_text(agreement.difference, a.size()));
  if (const Index worst = agreement.difference.worst; agreement.difference.max_abs_error > 0) {
    lines.push_back(fmt::format("The worst is at {}: {} and {}. The relative error is {:.2g}.",
                                index_text(unflatten(b.dims(), worst)), aligned.flat_at(worst).text(),
                                b.flat_at(worst).text(), agreement.relative_error));
  }
  if (aligned && invocation.has("output")) write_error_map(invocation, aligned, b, metric, options);
  if (input) add_ports(report, compare_ports(a, b, input, context));
  return report;
}

void add_dumps(DiffReport& report, const DumpComparison& dumps) {
  Json pairs = Json::array();
  std::vector<Lines> rows = {{"", "relative error", "explained", "largest error", ""}};
  for (const LayerPair& pair : dumps.pairs) {
    Json json = {{"name", pair.name}, {"name_in_a", pair.name_in_a}};
    json.update(agreement_json(pair.agreement, pair.is_compared, pair.specs[0], pair.specs[1]));
    json.update({{"allowed", json_number(pair.allowed)}, {"message", pair.remark}});
    pairs.push_back(json);
    const auto number = [&](double value) { return pair.is_compared ? fmt::format("{:.2g}", value) : "-"; };
    rows.push_back({pair.name, number(pair.agreement.relative_error), number(pair.allowed),
                    number(pair.agreement.difference.max_abs_error),
                    &pair == dumps.first_divergence() ? "← first divergence" : ""});
  }
  Lines unpaired = dumps.only_in_a;
  unpaired.insert(unpaired.end(), dumps.only_in_b.begin(), dumps.only_in_b.end());
  report.json.update(
      {{"pairs", pairs},
       {"unpaired", unpaired},
       {"first_divergence", dumps.first_divergence() ? Json(dumps.first_divergence()->name) : Json()}});
  Lines& lines = report.lines;
  if (!dumps.pairs.empty()) std::ranges::copy(table_lines(rows), std::back_inserter(lines));
  for (const LayerPair& pair : dumps.pairs) {
    if (!pair.is_compared) lines.push_back(pair.name + ": " + pair.remark);
  }
  if (const auto reordered = std::ranges::count_if(
          dumps.pairs, [](const LayerPair& pair) { return pair.agreement.a.is_reordered; });
      reordered > 0)
    lines.push_back(fmt::format("{} of the pairs are compared with A's axes in another order.", reordered));
  if (!dumps.only_in_a.empty()) lines.push_back("Only in A: " + first_few(dumps.only_in_a) + ".");
  if (!dumps.only_in_b.empty()) lines.push_back("Only in B: " + first_few(dumps.only_in_b) + ".");
  lines.push_back(dumps.conclusion());
}

// Nothing unless both are folders, or one is a file of several tensors and the other has names too.
std::optional<std::array<Dump, 2>> dumps_of(const Invocation& invocation) {
  const Lines& words = invocation.words;
  if (!names_file(words[0]) || !names_file(words[1])) return std::nullopt;
  std::array dumps = {open_dump(words[0], invocation.context), open_dump(words[1], invocation.context)};
  const auto is_named = [](const Dump& dump) { return !dump.entries[0].name.empty(); };
  const auto is_picked = [](const std::string& word) { return file_of_reference(word) != word; };
  const bool has_several = dumps[0].entries.size() > 1 || dumps[1].entries.size() > 1;
  return has_several && std::ranges::all_of(dumps, is_named) && std::ranges::none_of(words, is_picked)
             ? std::optional(dumps)
             : std::nullopt;
}

// Two folders that load as batches are compared as such.
std::optional<DiffReport> diff_batches(const Invocation& invocation, Tolerance tolerance) {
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

DiffReport diff_any(const Invocation& invocation) {
  const Tolerance tolerance{number_flag(invocation, "rtol", 0), number_flag(invocation, "atol", 0)};
  const std::optional<std::array<Dump, 2>> dumps = dumps_of(invocation);
  if (!dumps) return diff_tensors(invocation, tolerance);
  const std::optional<DiffReport> batches = diff_batches(invocation, tolerance);
  for (const char* flag : {"input", "output"}) {
    if (!batches && invocation.has(flag))
      refuse(flag, "applies to one pair of tensors; name each as FILE:NAME");
  }
  const DumpComparison comparison = compare_dumps((*dumps)[0], (*dumps)[1], tolerance, invocation.context);
  DiffReport report = batches.value_or(DiffReport{{{"equal", comparison.is_equal()}}});
  if (!batches || !comparison.pairs.empty()) add_dumps(report, comparison);
  return report;
}

int diff(const Invocation& invocation) {
  DiffReport report = diff_any(invocation);
  report.json["message"] = report.json.contains("pairs") ? report.lines.back() : join(report.lines, " ");
  invocation.has("json") ? print_json(report.json) : print_lines(report.lines);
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
