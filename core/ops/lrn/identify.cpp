#include <fmt/core.h>

#include <cmath>
#include "core/ops/lrn/descriptors.h"
#include "core/ops/lrn/fit.h"
#include "core/ops/lrn/kernels.h"
#include "core/ops/lrn/lrn.h"
#include "core/tensor/layout.h"

namespace fovea {
namespace {

// One way to state a window.
struct Spelling {
  std::string convention;
  Index size;

  bool is_tf() const { return convention == "tf"; }
  Index before() const { return convention == "torch" ? size / 2 : (size - 1) / 2; }
  Index after() const { return size - 1 - before(); }
  double alpha_factor() const { return is_tf() ? 1 : static_cast<double>(size); }
  Arguments arguments() const {
    return {{"convention", convention},
            {is_tf() ? "depth_radius" : "size", std::to_string(is_tf() ? size / 2 : size)}};
  }
};

std::vector<Spelling> spellings_allowed(const Clues& clues, Index channels, bool channels_first) {
  const auto given = [&](const char* name) {
    return clues.fixed.contains(name) ? parse_integer(clues.fixed.at(name)) : std::nullopt;
  };
  Range sizes{1, std::min(2 * channels, 2 * LrnSamples::kFarthestReach + 2)};
  if (const auto radius = given("depth_radius"); radius && *radius >= 0 && *radius < kMaxIndex / 4)
    sizes = {2 * *radius + 1, 2 * *radius + 2};
  if (const auto size = given("size"); size && *size >= 1 && *size < kMaxIndex) sizes = {*size, *size + 1};
  std::vector<Spelling> spellings;
  for (Index size = sizes.start; size < sizes.stop; ++size) {
    for (const char* convention :
         channels_first ? std::array{"torch", "onnx", "tf"} : std::array{"tf", "torch", "onnx"}) {
      const Spelling spelling{convention, size};
      const bool wrong_width = spelling.is_tf() ? size % 2 == 0 || clues.fixed.contains("size")
                                                : clues.fixed.contains("depth_radius");
      if (!wrong_width && clues.allows("convention", convention)) spellings.push_back(spelling);
    }
  }
  return spellings;
}

LrnKnowns knowns_for(const Clues& clues, const Spelling& spelling) {
  const auto given = [&](const char* name) {
    return clues.fixed.contains(name) ? parse_real(clues.fixed.at(name)) : std::nullopt;
  };
  const std::optional<double> alpha = given("alpha");
  return {given("bias"), alpha ? std::optional(*alpha / spelling.alpha_factor()) : std::nullopt,
          given("beta")};
}

void add_fitted(const Clues& clues, Layout layout, std::vector<Candidate>& candidates) {
  const ImageGeometry geometry = image_geometry(clues.inputs[0].spec().shape, layout);
  const LrnSamples samples(clues.inputs[0], clues.observed, geometry);
  if (!samples.look_normalised()) return;
  const std::vector<Spelling> spellings =
      spellings_allowed(clues, geometry.channels, is_channels_first(layout));
  std::vector<LrnFit> fits(spellings.size());
  clues.context.for_chunks(std::ssize(spellings), 1, [&](Range one) {
    const Spelling& spelling = spellings[one.start];
    fits[one.start] = fit_lrn(samples, spelling.before(), spelling.after(), knowns_for(clues, spelling));
  });
  double least_error = std::numeric_limits<double>::infinity();
  for (const LrnFit& fit : fits) least_error = std::min(least_error, fit.error);
  if (!std::isfinite(least_error)) return;

  // Each window that fits is proposed once, in the convention that gives it the roundest numbers.
  std::map<std::pair<Index, Index>, std::pair<Spelling, RoundLrn>> by_window;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const Spelling& spelling = spellings[i];
    const bool only_nearest = least_error > 1000 * samples.noise();
    if (fits[i].error > (only_nearest ? least_error : 2 * least_error + samples.noise())) continue;
    const RoundLrn numbers =
        round_lrn(samples, fits[i], knowns_for(clues, spelling), spelling.alpha_factor());
    const auto [held, added] =
        by_window.try_emplace({spelling.before(), spelling.after()}, spelling, numbers);
    if (!added && numbers.digits < held->second.second.digits) held->second = {spelling, numbers};
  }
  for (const auto& [window, choice] : by_window) {
    Arguments arguments = choice.first.arguments();
    arguments.insert({{"layout", name_of(layout)},
                      {"bias", Param::number_text(choice.second.bias)},
                      {"alpha", Param::number_text(choice.second.alpha)},
                      {"beta", Param::number_text(choice.second.beta)}});
    candidates.push_back({arguments});
  }
}

std::string lrn_summary(const Call& call) {
  const auto& options = call.options<LrnOptions>();
  const Index size = options.size.value_or(2 * options.depth_radius.value_or(0) + 1);
  const double a = lrn_rule(call).a;
  const std::string sized = fmt::format("size {} and alpha {:.9g}", size, a * static_cast<double>(size));
  const std::string windows =
      size % 2 == 1 ? fmt::format("depth_radius {} and alpha {:.9g} in TensorFlow, or {} in PyTorch and ONNX",
                                  size / 2, a, sized)
                    : fmt::format("{} in {}, an even window that no other framework has", sized,
                                  options.convention == LrnConvention::torch ? "PyTorch" : "ONNX");
  return fmt::format("lrn on {} with bias {} and beta {}, and with {}", name_of(options.layout.value()),
                     options.bias, options.beta.value(), windows);
}

}  // namespace

Identification identify_lrn() {
  return {.candidates =
              [](const Clues& clues) {
                std::vector<Candidate> candidates;
                if (without_unit_axes(clues.inputs[0].dims()) != without_unit_axes(clues.observed.dims()))
                  return candidates;
                for (const Layout layout : possible_layouts(clues.inputs[0].spec())) {
                  if (clues.allows("layout", name_of(layout))) add_fitted(clues, layout, candidates);
                }
                return candidates;
              },
          .summary = lrn_summary,
          .telling_input =
              "larger values over more channels, so that alpha times the sum of squares comes near the bias"};
}

}  // namespace fovea
