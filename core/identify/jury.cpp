#include "core/identify/jury.h"

#include <atomic>
#include <cmath>
#include "core/base/error.h"
#include "core/identify/axis_orders.h"
#include "core/identify/leftover.h"
#include "core/tensor/precision.h"

namespace fovea {
namespace {

constexpr std::size_t kMostMatches = 12;
constexpr std::size_t kMostNearest = 3;

bool rounds_to_integers(const Move& move) {
  return move.op->name == "cast" && move.arguments.contains("rounding");
}

std::string key_of(const Trial& trial) {
  std::string key = trial.border ? index_text(trial.border->before) + index_text(trial.border->after) : "";
  key += (trial.order ? index_text(*trial.order) : "") + (trial.layout ? name_of(*trial.layout) : "");
  for (const Move& move : trial.steps) {
    key += move.phrase;
    for (const auto& argument : move.arguments) key += " " + argument.second;
  }
  return key;
}

// A scaling gives floats too, and passes through a resize, so it can stand in for a cast before one.
Recipe shortened(Recipe recipe) {
  const auto is = [&](std::size_t i, const char* name) {
    return i < recipe.size() && recipe[i].op->name == name;
  };
  for (std::size_t i = 0; i < recipe.size(); ++i) {
    if (!is(i, "cast") || recipe[i].arguments["dtype"] != "float32" || !is(i + 1, "resize")) continue;
    const std::size_t later =
        is(i + 2, "slice") && recipe[i + 2].phrase.find("channel") == std::string::npos ? i + 3 : i + 2;
    if (!is(later, "normalize")) break;
    recipe[i] = recipe[later];
    if (recipe[i].arguments.contains("layout"))
      recipe[i].arguments["layout"] = recipe[i + 1].arguments["layout"];
    recipe.erase(recipe.begin() + static_cast<std::ptrdiff_t>(later));
  }
  return recipe;
}

}  // namespace

Jury::Jury(const Mystery& mystery, const Context& context)
    : input_(mystery.input),
      seen_{mystery.observed, precision_of(mystery.observed, context),
            mystery.input && mystery.input.dtype() == DType::uint8},
      context_(context.unreported()) {}

void Jury::hear(const Trial& trial, Tensor result) {
  if (!tried_.insert(key_of(trial)).second) return;
  try {
    if (!result) result = follow(trial.steps, input_, context_);
    for (const Ending& ending : endings_for(trial, result, seen_, context_)) confirm(trial, result, ending);
  } catch (const Error&) {
    // It cannot have been made so.
  }
}

void Jury::confirm(const Trial& trial, const Tensor& result, const Ending& ending) {
  constexpr double kMostAtTies = 0.35;
  Heard heard{trial, ending};
  const bool ends_rounded = !ending.steps.empty() && rounds_to_integers(ending.steps.back());
  const double step = ends_rounded ? 1 : ending.level;
  const bool may_be_ties =
      (trial.tie_reach > 0 || ends_rounded) && ending.missed < kMostAtTies &&
      ending.largest <= 1.05 * step + 2 * ending.tolerance.atol + 8 * ending.tolerance.rtol;
  const bool may_be_noise = trial.excuse_noise && ending.steps.empty();
  if ((ending.missed == 0 && ending.leniency <= leniency_) || (may_be_ties && leniency_ >= Leniency::ties) ||
      may_be_noise) {
    const Tensor whole = follow(ending.steps, result, context_);
    heard.difference = compare(whole, seen_.tensor, ending.tolerance, context_);
    if (heard.difference.mismatches == 0) return keep_match(heard, ending.leniency);
    if (may_be_ties && differs_only_at_ties(heard, whole)) {
      heard.difference.mismatches = 0;
      return keep_match(heard, std::max(Leniency::ties, ending.leniency));
    }
    if (may_be_noise) {
      const Difference excused =
          compare(trial.excuse_noise(result), seen_.tensor, ending.tolerance, context_);
      if (excused.mismatches == 0)
        return keep_match({trial, ending, excused, true}, Leniency::unseeded_noise);
    }
  }
  others_.push_back(heard);
}

bool Jury::differs_only_at_ties(const Heard& heard, const Tensor& whole) const {
  const Recipe recipe =
      (heard.trial.unrounded.empty() ? heard.trial.steps : heard.trial.unrounded) + heard.ending.steps;
  const auto cast = std::ranges::find_if(recipe.rbegin(), recipe.rend(), rounds_to_integers);
  if (cast == recipe.rend()) return false;
  const double reach =
      std::max({heard.trial.tie_reach, heard.trial.tolerance.atol * heard.ending.level, 1e-3});
  const Tensor before = follow({recipe.begin(), cast.base() - 1}, input_, context_);
  const auto nudged = [&](double by) {
    return follow(scaling_moves({1, {by}}, std::nullopt) + Recipe(cast.base() - 1, recipe.end()), before,
                  context_);
  };
  const std::array results = {whole, nudged(reach), nudged(-reach)};
  std::atomic<bool> agrees = true;
  context_.for_chunks(whole.size(), kChunkElements, [&](Range chunk) {
    const std::array errors = {ChunkErrors(results[0], seen_.tensor, chunk),
                               ChunkErrors(results[1], seen_.tensor, chunk),
                               ChunkErrors(results[2], seen_.tensor, chunk)};
    for (Index i = 0; i < chunk.size() && agrees; ++i) {
      if (std::ranges::all_of(
              errors, [&](const ChunkErrors& each) { return each.mismatches(i, heard.ending.tolerance); }))
        agrees = false;
    }
  });
  return agrees;
}

void Jury::keep_match(const Heard& heard, Leniency leniency) {
  if (leniency > leniency_) return;
  if (leniency < std::exchange(leniency_, leniency)) matches_.clear();
  matches_.push_back(heard);
}

Finding Jury::finding_of(const Heard& heard) const {
  Recipe plain = heard.recipe();
  // With nothing else to it, a wider type is the whole story.
  if (plain.empty()) plain = {casting_move(seen_.tensor.dtype())};
  const Recipe steps = spelled_out(shortened(plain), input_);
  Finding finding{steps, spelled_out(plain, input_), summary_of(steps), heard.difference,
                  heard.excuses_noise};
  const auto remark = [&](const std::string& text) {
    finding.summary.insert(finding.summary.size() - 1, text);
  };
  if (heard.excuses_noise)
    remark("; the fill is unseeded noise, so those cells were judged by their range alone");
  if (!matches_.empty() && leniency_ == Leniency::ties)
    remark("; a few values near a tie were rounded the other way, as the library may");
  if (!matches_.empty() && leniency_ == Leniency::sums_in_16_bits)
    remark("; it was computed in " + name_of(seen_.precision) + ", and agrees to that precision");
  return finding;
}

std::vector<Finding> Jury::ranked_matches() const {
  // Where rounding hides much, one that fits clearly worse is no match.
  const double least =
      std::ranges::min(matches_, {}, [](const Heard& heard) { return heard.ending.error; }).ending.error;
  const double fine = seen_.precision == DType::float64 ? 1e-12 : 1e-6;
  const double most = leniency_ == Leniency::none
                          ? 30 * least + 10 * fine
                          : (leniency_ == Leniency::unseeded_noise ? INFINITY : 1.1 * least + 1e-4);
  std::vector<std::pair<Finding, const Heard*>> ranked;
  for (const Heard& heard : matches_) {
    if (heard.ending.error <= most) ranked.emplace_back(finding_of(heard), &heard);
  }
  std::ranges::stable_sort(ranked, {}, [&](const auto& entry) {
    return std::pair(entry.first.steps.size(), entry.second->ending.error > 3 * least + fine);
  });
  std::map<std::string, std::size_t> shortest;
  std::set<std::string> said;
  std::vector<Finding> findings;
  for (const auto& [finding, heard] : ranked) {
    const std::string& kind = heard->trial.kind;
    const auto [held, is_new] =
        shortest.try_emplace(kind.empty() ? main_move(finding.steps).op->name : kind, finding.steps.size());
    const bool is_wanted = is_new || (kind.empty() && held->second == finding.steps.size());
    std::string words = finding.summary + main_move(finding.steps).op->name;
    for (const auto& [name, text] : main_move(finding.steps).arguments) words += " " + text;
    if (is_wanted && findings.size() < kMostMatches &&
        finding.steps.size() <= ranked[0].first.steps.size() + 1 && said.insert(words).second)
      findings.push_back(finding);
  }
  return findings;
}

std::string Jury::leftover_of(const Heard& heard) const {
  const Ending& ending = heard.ending;
  const Tensor whole = follow(heard.recipe(), input_, context_);
  LeftoverHints hints{ending.tolerance, std::nullopt, seen_.is_from_photo ? ending.level : 0};
  if (heard.trial.layout && whole.rank() == std::ssize(ending.order)) {
    std::string letters;
    for (const Index axis : ending.order) letters += name_of(*heard.trial.layout).at(axis);
    const auto named = std::ranges::find(layout_names(), letters);
    if (named != layout_names().end()) hints.layout = static_cast<Layout>(named - layout_names().begin());
  }
  if (heard.recipe().empty()) hints.layout = guess_layout(whole.spec());
  return describe_leftover(whole, seen_.tensor.view(whole.dims()), hints, context_);
}

void Jury::add_nearest(Verdict& verdict) const {
  // What it must leave of the difference that there is without any op.
  constexpr double kMostLeft = 0.3;
  // A step more must earn its place.
  const auto cost = [](const Heard* heard) {
    return heard->ending.distance() * heard->trial.oddness * std::pow(1.03, heard->recipe().size());
  };
  std::vector<const Heard*> near;
  double plain = 1;
  for (const Heard& heard : others_) {
    near.push_back(&heard);
    if (heard.trial.steps.empty()) plain = std::min(plain, heard.ending.distance());
  }
  std::erase_if(near, [&](const Heard* heard) {
    return !(heard->ending.distance() <= kMostLeft * (heard->trial.steps.empty() ? 1 : plain));
  });
  std::ranges::stable_sort(near, {}, cost);
  std::set<std::string> kinds;
  for (const Heard* heard : near) {
    if (verdict.nearest.size() == kMostNearest || heard->ending.distance() > 1.5 * near[0]->ending.distance())
      break;
    if (!kinds
             .insert(heard->trial.kind +
                     (heard->trial.steps.empty() ? "" : main_move(heard->trial.steps).op->name))
             .second)
      continue;
    if (heard == near[0])
      verdict.notes.push_back((heard->recipe().empty() ? "It is nearly the input. " : "") +
                              leftover_of(*heard));
    if (heard->recipe().empty()) break;
    Heard measured = *heard;
    measured.difference =
        compare(follow(heard->recipe(), input_, context_), seen_.tensor, heard->ending.tolerance, context_);
    verdict.nearest.push_back(finding_of(measured));
    // Where much is left, the others are no more than ways to bend towards it.
    if (heard->ending.distance() > 0.02) break;
  }
}

Verdict Jury::verdict() const {
  Verdict verdict;
  if (matches_.empty()) {
    add_nearest(verdict);
    return verdict;
  }
  verdict.matches = ranked_matches();
  const auto is_no_step = [&](const Finding& match) {
    return match.steps.size() == 1 && match.steps[0].op->name == "cast" &&
           match.steps[0].arguments.at("dtype") == name_of(input_.dtype());
  };
  if (std::erase_if(verdict.matches, is_no_step) > 0) verdict.notes.emplace_back("It equals the input.");
  return verdict;
}

}  // namespace fovea
