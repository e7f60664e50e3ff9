#include "core/identify/recipe.h"

#include <cmath>
#include "core/ops/registry.h"
#include "core/tensor/normalisations.h"

namespace fovea {
namespace {

std::string numbers_phrase(const std::vector<double>& values) {
  return values.size() == 1 ? fmt::format("{:.9g}", values[0])
                            : fmt::format("({:.9g})", fmt::join(values, ", "));
}

std::string scaling_phrase(const Scaling& scaling) {
  Lines parts;
  const double factor = rounded_to_digits(1 / scaling.divisor, 12);
  const double square = rounded_to_digits(scaling.divisor * scaling.divisor, 12);
  if (factor == rounded_to_digits(factor, 9) &&
      fmt::format("{}", factor).size() < fmt::format("{}", scaling.divisor).size()) {
    parts.push_back(fmt::format("multiply by {}", factor));
  } else if (scaling.divisor > 1 && square == std::round(square) &&
             scaling.divisor != std::round(scaling.divisor)) {
    parts.push_back(fmt::format("divide by √{}", square));
  } else if (scaling.divisor != 1) {
    parts.push_back(fmt::format("divide by {:.9g}", scaling.divisor));
  }
  for (const Normalisation& way : std::span(kNormalisations).subspan(1)) {
    for (const bool is_reversed : {false, true}) {
      const auto is = [&](const std::vector<double>& found, std::array<double, 3> known) {
        if (is_reversed) std::ranges::reverse(known);
        return std::ranges::equal(found, known);
      };
      if (!is(scaling.mean, way.mean) || !is(scaling.deviation, way.deviation)) continue;
      parts.push_back(fmt::format("normalize with {}'s mean and deviation{}", way.name,
                                  is_reversed ? " in reverse order" : ""));
      return join(parts, " and ");
    }
  }
  std::vector<double> added = scaling.mean;
  for (double& value : added) value = 0 - value;
  if (scaling.mean != std::vector{0.0})
    parts.push_back(std::ranges::min(added) >= 0 ? "add " + numbers_phrase(added)
                                                 : "subtract " + numbers_phrase(scaling.mean));
  if (scaling.deviation != std::vector{1.0})
    parts.push_back("divide by " + numbers_phrase(scaling.deviation));
  return listed(parts);
}

std::vector<Tensor> inputs_of(const Move& move, const Tensor& first) {
  std::vector<Tensor> inputs = move.inputs;
  inputs.resize(move.op->inputs.size());
  if (!inputs.empty()) inputs[0] = first;
  return inputs;
}

}  // namespace

std::string listed(const Lines& phrases) {
  return phrases.size() < 2 ? join(phrases, "")
                            : join({phrases.begin(), phrases.end() - 1}, ", ") + " and " + phrases.back();
}

Recipe operator+(Recipe first, const Recipe& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Call call_of(const Move& move, const Tensor& input) {
  return make_call(*move.op, inputs_of(move, input), move.arguments);
}

Tensor follow(const Recipe& recipe, Tensor input, const Context& context) {
  for (const Move& move : recipe) input = run(call_of(move, input), context);
  return input;
}

Recipe spelled_out(Recipe recipe, const Tensor& input) {
  std::optional<Spec> so_far;
  for (Move& move : recipe) {
    const Call call = so_far ? make_call_after(*so_far, *move.op, inputs_of(move, {}), move.arguments)
                             : call_of(move, input);
    move.arguments = call.arguments();
    so_far = call.output;
  }
  return recipe;
}

std::string summary_of(const Recipe& recipe) {
  Lines phrases;
  for (const Move& move : recipe) phrases.push_back(move.phrase);
  return join(phrases, "; then ") + ".";
}

const Move& main_move(const Recipe& recipe) {
  const auto found = std::ranges::find_if(recipe, &Move::is_main);
  return found == recipe.end() ? recipe.at(0) : *found;
}

Recipe scaling_moves(const Scaling& scaling, std::optional<Layout> layout) {
  if (scaling == Scaling()) return {};
  Arguments arguments = {{"divisor", Param::number_text(scaling.divisor)},
                         {"mean", Param::numbers_text(scaling.mean)},
                         {"std", Param::numbers_text(scaling.deviation)}};
  if (layout && std::max(scaling.mean.size(), scaling.deviation.size()) > 1)
    arguments["layout"] = name_of(*layout);
  return {{&op_named("normalize"), arguments, scaling_phrase(scaling)}};
}

Recipe transposing_moves(const Dims& order) {
  if (std::ranges::is_sorted(order)) return {};
  const std::map<Dims, std::string> known = {{{0, 3, 1, 2}, "move the channels first"},
                                             {{2, 0, 1}, "move the channels first"},
                                             {{0, 2, 3, 1}, "move the channels last"},
                                             {{1, 2, 0}, "move the channels last"}};
  const std::string axes = "axes in the order " + index_text(order);
  return {{&op_named("transpose"),
           {{"axes", Param().integers_text(order)}},
           known.contains(order) ? known.at(order) + " (" + axes + ")" : "put the " + axes}};
}

Recipe padding_moves(const Dims& before, const Dims& after, double value) {
  Lines parts;
  for (std::size_t axis = 0; axis < before.size(); ++axis) {
    if (before[axis] + after[axis] > 0)
      parts.push_back(fmt::format("axis {} by {} and {}", axis, before[axis], after[axis]));
  }
  if (parts.empty()) return {};
  return {{&op_named("pad"),
           {{"before", Param().integers_text(before)},
            {"after", Param().integers_text(after)},
            {"value", Param::number_text(value)}},
           fmt::format("pad {} with {}", join(parts, ", and "), value)}};
}

Recipe reshaping_moves(const Dims& from, const Dims& to) {
  if (without_unit_axes(from) == without_unit_axes(to)) return {};
  return {{&op_named("reshape"), {{"shape", Param().integers_text(to)}}, "reshape to " + Shape(to).text()}};
}

Move casting_move(DType dtype, bool truncates) {
  if (is_floating(dtype))
    return {&op_named("cast"), {{"dtype", name_of(dtype)}}, "cast to " + name_of(dtype)};
  return {&op_named("cast"),
          {{"dtype", name_of(dtype)}, {"rounding", truncates ? "toward_zero" : "nearest"}},
          (truncates ? "truncate to " : "round to ") + name_of(dtype)};
}

Move slicing_move(const Lines& index, std::string phrase) {
  return {&op_named("slice"), {{"index", join(index, ",")}}, std::move(phrase)};
}

}  // namespace fovea
