#include "core/identify/identify.h"

#include "core/base/error.h"
#include "core/identify/jury.h"
#include "core/identify/op_trials.h"
#include "core/identify/pipelines.h"
#include "core/ops/registry.h"
#include "core/tensor/pattern.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// Throws the reason why the op cannot be the one.
Clues clues_for(const Op& op, const Mystery& mystery, const Context& context) {
  if (!op.offer<Identification>()) refuse("op", "{} cannot be identified", op.name);
  if (op.inputs.empty() != !mystery.input)
    refuse("input", "{} {}", op.name, mystery.input ? "takes none" : "needs one");
  Clues clues{.observed = mystery.observed,
              .inputs = std::vector<Tensor>(op.inputs.size()),
              .fixed = mystery.fixed,
              .context = context,
              .seeds = mystery.seeds};
  if (mystery.input) clues.inputs[0] = mystery.input;
  for (const auto& [name, tensor] : mystery.others) {
    const int input = name.empty() && op.inputs.size() > 1 ? 1 : op.input_named(name);
    if (input < 0) refuse(name.empty() ? "places" : name, "{} has no such input", op.name);
    clues.inputs[input] = tensor;
  }
  std::any options = op.default_options;
  for (const auto& [name, text] : mystery.fixed) {
    if (!op.param_named(name)) refuse(name, "{} has no such parameter", op.name);
    op.param_named(name)->read(text, Unknowns::refused, options);
  }
  return clues;
}

std::vector<std::pair<const Op*, Clues>> suspects_of(const Mystery& mystery, const Context& context) {
  std::vector<std::pair<const Op*, Clues>> suspects;
  std::optional<Error> objection;
  for (const Op& op : all_ops()) {
    if (mystery.op && mystery.op != &op) continue;
    try {
      suspects.emplace_back(&op, clues_for(op, mystery, context));
    } catch (const Error& error) {
      // A bad value says more than an op's lack of the parameter does.
      if (!objection || op.param_named(error.culprit())) objection = error;
    }
  }
  if (suspects.empty()) throw Error(objection.value());
  return suspects;
}

void try_without_op(Jury& jury, const Tensor& input) {
  if (input.size() != jury.seen().tensor.size()) return;
  std::vector<std::optional<Layout>> layouts;
  for (const Layout layout : possible_layouts(input.spec())) layouts.emplace_back(layout);
  if (layouts.empty()) layouts.emplace_back();
  for (int reversed = -1; reversed < input.rank() && !jury.is_convinced(); ++reversed) {
    if (reversed >= 0 && input.dims()[reversed] == 1) continue;
    Recipe steps;
    if (reversed >= 0) {
      Lines index(reversed + 1, ":");
      index.back() = "::-1";
      steps = {slicing_move(
          index, fmt::format("reverse axis {}{}", reversed,
                             input.dims()[reversed] == 3 ? ", as between RGB and BGR channels" : ""))};
    }
    for (const std::optional<Layout> layout : layouts)
      jury.hear({.steps = steps, .layout = layout, .kind = "plain"});
  }
}

// Whether the first two give different results on noise.
bool noise_separates(const std::vector<Finding>& matches, const Tensor& input, const Context& context) {
  const Tensor normal = make_pattern({PatternKind::random, input.dims()});
  const Tensor noise = cast(is_floating(input.dtype())
                                ? normal
                                : follow(scaling_moves({1.0 / 60, {-128}}, std::nullopt), normal, context),
                            input.dtype(), context);
  const Tensor first = follow(matches[0].steps, noise, context);
  return std::ranges::any_of(std::span(matches).subspan(1), [&](const Finding& other) {
    return compare(follow(other.steps, noise, context), first, {1e-3, 1e-3}, context).mismatches > 0;
  });
}

std::string advice_on(const std::vector<Finding>& matches, const Tensor& input, const Context& context) {
  const auto* how = matches[0].main().op->offer<Identification>();
  const std::string telling =
      how ? how->telling_input
          : "an input whose values all differ, and whose axes all have different lengths";
  if (!input) return fmt::format("To tell these apart, try {}.", telling);
  return noise_separates(matches, input, context)
             ? "To tell these apart, try noise of the same shape and type as the input."
             : fmt::format("To tell these apart, try {}. On noise of this shape they agree too.", telling);
}

}  // namespace

Verdict identify(const Mystery& mystery, const Context& context) {
  if (mystery.observed.size() == 0) refuse("observed", "is empty, and so could come from anything");
  // A search for a seed reports its own progress, and is nearly all of the work.
  auto suspects = suspects_of(mystery, mystery.input ? context.unreported() : context);
  Jury jury(mystery, context);
  const bool is_open = mystery.input && !mystery.op && mystery.fixed.empty();
  for (auto& [op, clues] : suspects) {
    clues.precision = jury.seen().precision;
    if (jury.is_convinced())
      clues.seeds.stop = std::min(clues.seeds.stop, clues.seeds.start + kUsualSeeds.size());
    try_op(jury, *op, clues);
  }
  if (mystery.input) context.report(0.1);
  if (is_open) try_without_op(jury, mystery.input);
  const auto resize =
      std::ranges::find(suspects, &op_named("resize"), [](const auto& suspect) { return suspect.first; });
  if (resize != suspects.end()) try_pipelines(jury, mystery.input, mystery.fixed, context);
  for (const auto& [op, clues] : suspects) {
    if (!jury.is_convinced()) try_op_on_other_orders(jury, *op, clues);
  }

  Verdict verdict = jury.verdict();
  if (verdict.matches.size() > 1)
    verdict.advice = advice_on(verdict.matches, mystery.input, context.unreported());
  for (const auto& [op, clues] : suspects) {
    const Identification& how = *op->offer<Identification>();
    for (const std::string& note : verdict.matches.empty() && how.notes ? how.notes(clues) : Lines()) {
      if (std::ranges::count(verdict.notes, note) == 0) verdict.notes.push_back(note);
    }
  }
  return verdict;
}

Range parse_seeds(std::string_view text) {
  constexpr Index kLastSeed = (Index{1} << 32) - 1;
  const std::vector<std::string_view> entries = list_entries(text);
  const Index lo = entries.size() == 2 ? parse_integer(entries[0]).value_or(-1) : -1;
  const Index hi = entries.size() == 2 ? parse_integer(entries[1]).value_or(-1) : -1;
  if (lo < 0 || hi < lo || hi > kLastSeed + 1 || lo > kLastSeed)
    refuse("seeds", "got '{}'; it takes LO,HI, from 0 to 2^32, with LO no more than HI", text);
  return {lo, std::min(hi, kLastSeed) + 1};
}

std::optional<std::string> plain_difference(const Tensor& input, const Tensor& observed,
                                            const Context& context) {
  if (observed.size() == 0) return std::nullopt;
  Jury jury({observed, input}, context);
  try_without_op(jury, input);
  const std::vector<Finding> matches = jury.is_convinced() ? jury.verdict().matches : std::vector<Finding>();
  return matches.empty() ? std::nullopt : std::optional(matches[0].summary);
}

}  // namespace fovea
