#include "app/common/diff_report.h"

#include "core/identify/ports.h"
#include "core/io/tensor_file.h"

namespace fovea {

namespace {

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

void add_ports(Report& report, const PortComparison& ports) {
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

}  // namespace

Report diff_report(const Tensor& a, const Tensor& b, const Agreement& agreement, const Tensor& input,
                   const Context& context) {
  const Tensor& aligned = agreement.a.tensor;
  Report report{agreement_json(agreement, static_cast<bool>(aligned), a.spec(), b.spec())};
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
  if (input) add_ports(report, compare_ports(a, b, input, context));
  report.json["message"] = join(lines, " ");
  return report;
}

void add_dumps(Report& report, const DumpComparison& dumps) {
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
  report.json["message"] = lines.back();
}

std::optional<std::array<Dump, 2>> dumps_of(const Lines& words, const Context& context) {
  if (!names_file(words[0]) || !names_file(words[1])) return std::nullopt;
  std::array dumps = {open_dump(words[0], context), open_dump(words[1], context)};
  const auto is_named = [](const Dump& dump) { return !dump.entries[0].name.empty(); };
  const auto is_picked = [](const std::string& word) { return file_of_reference(word) != word; };
  const bool has_several = dumps[0].entries.size() > 1 || dumps[1].entries.size() > 1;
  return has_several && std::ranges::all_of(dumps, is_named) && std::ranges::none_of(words, is_picked)
             ? std::optional(dumps)
             : std::nullopt;
}

}  // namespace fovea
