#include "core/identify/ports.h"

#include "core/base/error.h"
#include "core/ops/resize/settings.h"

namespace fovea {
namespace {

// The longest run of ops that both have, with the others between.
std::vector<StepPair> side_by_side(const Recipe& a, const Recipe& b) {
  std::vector<Dims> common(a.size() + 1, Dims(b.size() + 1));
  for (std::size_t i = a.size(); i-- > 0;) {
    for (std::size_t j = b.size(); j-- > 0;)
      common[i][j] = a[i].op == b[j].op ? common[i + 1][j + 1] + (a[i].is_main ? 10 : 1)
                                        : std::max(common[i + 1][j], common[i][j + 1]);
  }
  std::vector<StepPair> steps;
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool is_shared = i < a.size() && j < b.size() && a[i].op == b[j].op;
    const bool takes_a = is_shared || j == b.size() || (i < a.size() && common[i + 1][j] >= common[i][j + 1]);
    StepPair& step = steps.emplace_back();
    step.differs = !is_shared || a[i].arguments != b[j].arguments;
    if (takes_a) step.moves[0] = a[i++];
    if (is_shared || !takes_a) step.moves[1] = b[j++];
  }
  return steps;
}

// Where several chains match on a side, the two that have most in common.
std::vector<StepPair> closest_chains(const std::array<std::vector<Recipe>, 2>& chains) {
  std::vector<std::vector<StepPair>> all;
  for (const Recipe& a : chains[0]) {
    for (const Recipe& b : chains[1]) all.push_back(side_by_side(a, b));
  }
  return all.empty() ? std::vector<StepPair>()
                     : std::ranges::min(all, {}, [](const std::vector<StepPair>& steps) {
                         return std::ranges::count_if(steps, &StepPair::differs);
                       });
}

std::optional<Agreement> cost_of(const std::vector<StepPair>& steps, const StepPair& changed,
                                 const Tensor& input, const Context& context) {
  Recipe own;
  Recipe mixed;
  for (const StepPair& step : steps) {
    if (const std::optional<Move>& move = step.moves[1]) own.push_back(*move);
    if (const std::optional<Move>& move = step.moves[&step == &changed ? 0 : 1]) mixed.push_back(*move);
  }
  try {
    const Agreement cost =
        agreement_of(follow(mixed, input, context), follow(own, input, context), {}, context);
    return cost.a.tensor ? std::optional(cost) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string cost_text(const std::optional<Agreement>& cost) {
  if (!cost) return "alone, it changes the shape";
  if (cost->difference.max_abs_error == 0) return "alone, it changes no value";
  return fmt::format("alone, it costs a relative error of {:.2g}, and up to {:.3g}", cost->relative_error,
                     cost->difference.max_abs_error);
}

// Libraries often agree on an input, and the user's own may not be the one that is named.
Lines equal_steps(const Verdict& verdict, const Move& named) {
  Lines phrases;
  for (const Finding& match : verdict.matches) {
    const std::string& phrase = match.main().phrase;
    if (named.is_main && match.main().op == named.op && phrase != named.phrase &&
        std::ranges::count(phrases, phrase) == 0)
      phrases.push_back(phrase);
  }
  return phrases;
}

Lines why_no_chain(const Verdict& verdict, const char* side) {
  if (!verdict.matches.empty()) return {fmt::format("{}: {}", side, verdict.matches[0].summary)};
  Lines lines = {fmt::format("{}: no chain reproduces it.{}", side,
                             verdict.nearest.empty() ? "" : " The nearest: " + verdict.nearest[0].summary)};
  for (const std::string& note : verdict.notes) lines.push_back("   " + note);
  return lines;
}

}  // namespace

const StepPair* PortComparison::first_parting() const {
  const auto found = std::ranges::find_if(steps, &StepPair::differs);
  return found == steps.end() ? nullptr : &*found;
}

Lines PortComparison::text() const {
  Lines lines;
  for (int side = 0; steps.empty() && side < 2; ++side)
    std::ranges::copy(why_no_chain(verdicts[side], side == 0 ? "A" : "B"), std::back_inserter(lines));
  for (int number = 1; const StepPair& step : steps) {
    const auto phrase = [&](int side) {
      return step.moves[side].value_or(Move{.phrase = "(no such step)"}).phrase;
    };
    lines.push_back(fmt::format("{}. {:<5} {}", number++, step.differs ? "A:" : "both:", phrase(0)));
    if (step.differs)
      lines.insert(lines.end(), {"   B:    " + phrase(1), "         " + cost_text(step.cost)});
  }
  if (const StepPair* parting = first_parting())
    lines.push_back(fmt::format("They part in step {}.", parting - steps.data() + 1));
  for (const StepPair& step : steps) {
    for (int side = 0; step.differs && side < 2; ++side) {
      if (const Lines others = equal_steps(verdicts[side], step.moves[side].value_or(Move()));
          !others.empty())
        lines.push_back(fmt::format("On this input, {}'s step {} could equally be: {}.", "AB"[side],
                                    &step - steps.data() + 1, join(others, "; ")));
    }
  }
  if (!steps.empty() && !first_parting()) lines.emplace_back("One chain gives both.");
  return lines;
}

PortComparison compare_ports(const Tensor& a, const Tensor& b, const Tensor& input, const Context& context) {
  PortComparison ports{{identify({a, input}, context), identify({b, input}, context)}};
  std::array<std::vector<Recipe>, 2> chains;
  for (int side = 0; side < 2; ++side) {
    for (const Finding& match : ports.verdicts[side].matches) chains[side].push_back(match.in_usual_order);
    if (agreement_of(side == 0 ? a : b, input, {}, context).is_equal()) chains[side] = {Recipe()};
  }
  ports.steps = closest_chains(chains);
  for (StepPair& step : ports.steps) {
    if (step.differs) step.cost = cost_of(ports.steps, step, input, context);
  }
  return ports;
}

}  // namespace fovea
