#include "core/identify/identify.h"

#include <set>

#include "core/base/error.h"
#include "core/identify/plain_differences.h"
#include "core/offers/identification.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/tensor/statistics.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr std::size_t kMostNearest = 3;

// Throws the reason why the op cannot be the one.
Clues clues_for(const Op& op, const Mystery& mystery, const Context& context) {
  if (!op.offer<Identification>()) refuse("op", "{} cannot be identified", op.name);
  if (op.inputs.empty() != !mystery.input)
    refuse("input", "{} {}", op.name, mystery.input ? "takes none" : "needs one");
  Clues clues{mystery.observed, std::vector<Tensor>(op.inputs.size()), mystery.fixed, context};
  if (mystery.input) clues.inputs[0] = mystery.input;
  for (const auto& [name, tensor] : mystery.others) {
    if (op.input_named(name) < 0) refuse(name, "{} has no such input", op.name);
    clues.inputs[op.input_named(name)] = tensor;
  }
  std::any options = op.default_options;
  for (const auto& [name, text] : mystery.fixed) {
    if (!op.param_named(name)) refuse(name, "{} has no such parameter", op.name);
    op.param_named(name)->read(text, Unknowns::refused, options);
  }
  return clues;
}

// The other framework rounds too, so the op's own tolerance is doubled. Its absolute part shrinks with small
// values, or any two rows of a million probabilities would match.
Tolerance tolerance_for(const Call& call, const Tensor& observed, const Statistics& seen) {
  const DType made = call.output.dtype;
  const DType rougher =
      is_floating(observed.dtype()) && (!is_floating(made) || size_of(observed.dtype()) < size_of(made))
          ? observed.dtype()
          : made;
  const Tolerance own = scaled_tolerance(call.op->tolerance, rougher);
  const double typical = std::hypot(static_cast<double>(seen.mean), seen.deviation());
  const double factor = call.output.shape.rank() == 0 ? 20 : 2;
  return {factor * own.rtol, std::max(factor * own.atol * std::min(1.0, 10 * typical),
                                      rougher == DType::float16 && own.atol > 0 ? 0x1p-23 : 0)};
}

class Search {
 public:
  Search(const Mystery& mystery, const Context& context)
      : observed_(mystery.observed), context_(context), seen_(statistics_of(observed_, context)) {}

  void try_op(const Op& op, const Clues& clues) {
    const Identification& how = *op.offer<Identification>();
    std::set<std::pair<Arguments, std::string>> tried;
    for (const Candidate& candidate : how.candidates(clues)) {
      Arguments arguments = clues.fixed;
      arguments.insert(candidate.arguments.begin(), candidate.arguments.end());
      try {
        const Call call =
            make_call(op, candidate.inputs.empty() ? clues.inputs : candidate.inputs, arguments);
        const bool fits = without_unit_axes(call.output.shape.dims()) == without_unit_axes(observed_.dims());
        if (fits && tried.emplace(call.arguments(), candidate.remark).second) judge(call, candidate.remark);
      } catch (const Error&) {
        // A guess that the op refuses is simply wrong.
      }
    }
    if (how.notes) {
      for (const std::string& note : how.notes(clues)) verdict_.notes.push_back(note);
    }
  }

  Verdict finish() {
    std::ranges::stable_sort(verdict_.matches, {}, [this](const Finding& finding) {
      return std::pair(finding.call.output.shape.dims() != observed_.dims(),
                       finding.difference.max_abs_error);
    });
    std::ranges::stable_sort(verdict_.nearest, {}, [](const Finding& finding) {
      return std::pair(finding.difference.mismatches, finding.difference.max_abs_error);
    });
    verdict_.nearest.resize(verdict_.matches.empty() ? std::min(verdict_.nearest.size(), kMostNearest) : 0);
    if (!verdict_.matches.empty()) verdict_.notes.clear();
    if (verdict_.matches.size() > 1)
      verdict_.advice = fmt::format("To tell these apart, try {}.",
                                    verdict_.matches[0].call.op->offer<Identification>()->telling_input);
    return verdict_;
  }

 private:
  void judge(const Call& call, const std::string& remark) {
    const Identification& how = *call.op->offer<Identification>();
    const Tolerance tolerance = tolerance_for(call, observed_, seen_);
    Tensor result = run(call, context_);
    const bool moved_and_narrowed = tolerance.rtol == 0 && is_floating(observed_.dtype()) &&
                                    size_of(observed_.dtype()) < size_of(result.dtype());
    if (moved_and_narrowed) result = cast(result, observed_.dtype(), context_);
    Finding finding{call, how.summary(call) + (remark.empty() ? "" : ", " + remark),
                    compare(result, observed_, tolerance, context_)};
    if (finding.difference.mismatches > 0 && how.with_observed_noise) {
      const Difference excused =
          compare(how.with_observed_noise(call, result, observed_), observed_, tolerance, context_);
      if (excused.mismatches == 0)
        finding = {
            call,
            finding.summary + "; the fill is unseeded noise, so those cells were judged by their range alone",
            excused, true};
    }
    finding.summary += ".";
    (finding.difference.mismatches == 0 ? verdict_.matches : verdict_.nearest).push_back(finding);
  }

  Tensor observed_;
  Context context_;
  Statistics seen_;
  Verdict verdict_;
};

}  // namespace

Verdict identify(const Mystery& mystery, const Context& context) {
  if (mystery.observed.size() == 0) refuse("observed", "is empty, and so could come from anything");
  Search search(mystery, context);
  std::optional<Error> objection;
  bool any_tried = false;
  for (const Op& op : all_ops()) {
    if (mystery.op && mystery.op != &op) continue;
    std::optional<Clues> clues;
    try {
      clues = clues_for(op, mystery, context);
    } catch (const Error& error) {
      // A bad value says more than an op's lack of the parameter does.
      if (!objection || op.param_named(error.culprit())) objection = error;
      continue;
    }
    any_tried = true;
    search.try_op(op, *clues);
  }
  if (!any_tried) throw Error(objection.value());
  Verdict verdict = search.finish();
  // A plain difference accounts for every element, so it beats a match that has to call some of them noise.
  if (mystery.input && std::ranges::all_of(verdict.matches, &Finding::excuses_noise)) {
    if (const auto note = plain_difference(mystery.input, mystery.observed, context)) {
      verdict.notes.insert(verdict.notes.begin(), *note);
      verdict.matches.clear();
      verdict.advice.clear();
    }
  }
  return verdict;
}

}  // namespace fovea
