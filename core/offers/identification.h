#pragma once

#include <fmt/format.h>
#include "core/base/context.h"
#include "core/op/call.h"
#include "core/op/op.h"
#include "core/op/param.h"
#include "core/tensor/layout.h"

namespace fovea {

/// The seeds that are searched unless others are asked for.
inline constexpr Range kUsualSeeds{0, (Index{1} << 20) + 1};

/// What is known of a result from elsewhere, for an op to propose how it could have been made. A scale, a
/// shift, an axis order and a cast after the op need no proposing.
struct Clues {
  Tensor observed;
  std::vector<Tensor> inputs;  ///< In the op's order; null where one was not given.
  Arguments fixed;             ///< These replace whatever a candidate says.
  Context context;
  DType precision = DType::float32;  ///< The observed values' own, whatever type holds them.
  Range seeds = kUsualSeeds;

  bool allows(const std::string& name, const std::string& text) const {
    return !fixed.contains(name) || lower_case(fixed.at(name)) == text;
  }
};

/// A guess. It counts for nothing until it has been run and compared.
struct Candidate {
  Arguments arguments;
  std::vector<Tensor> inputs;  ///< Replace those of the clues, if there are any.
  std::string remark;          ///< Goes into the summary: "with x and y swapped".
  double divisor = 1;          ///< The first input is divided by this before the op,
  Dims shape;                  ///< and given this shape, if there is one.
};

/// How an op takes part in `identify`.
struct Identification {
  /// Of many, only those are run that agree with the observed tensor at a few elements.
  std::function<std::vector<Candidate>(const Clues&)> candidates;
  /// One sentence, less its full stop.
  std::function<std::string(const Call&)> summary;
  /// What input would separate several matches of this op.
  std::string telling_input;
  /// For a result that holds noise which no seed can reproduce: the result with those cells taken from
  /// `observed`, if they are plausible. Optional.
  std::function<Tensor(const Call&, const Tensor& result, const Tensor& observed)> with_observed_noise;
  /// Near relatives of the op that explain the observation, or what was searched in vain. Optional.
  std::function<Lines(const Clues&)> notes;
};

/// Each of `all` with each value of one more parameter.
inline std::vector<Candidate> with_each(const std::vector<Candidate>& all, const std::string& name,
                                        const Lines& values) {
  std::vector<Candidate> varied;
  for (const Candidate& candidate : all) {
    for (const std::string& value : values) varied.emplace_back(candidate).arguments[name] = value;
  }
  return varied;
}

/// The layouts of the first input, each with the `size` under which the observed tensor is patches of it.
inline std::vector<Candidate> patch_readings(const Clues& clues) {
  std::vector<Candidate> readings;
  const Dims& seen = clues.observed.dims();
  for (const Layout layout : possible_layouts(clues.inputs[0].spec())) {
    const ImageGeometry in = image_geometry(clues.inputs[0].spec().shape, layout);
    const Index rows = std::ssize(seen) -
                       (in.channels_first || (in.channels == 1 && !seen.empty() && seen.back() != 1) ? 2 : 3);
    const Index channel_axis = in.channels_first ? rows - 1 : rows + 2;
    if (rows >= 0 && (in.channels == 1 || (channel_axis >= 0 && seen[channel_axis] == in.channels)))
      readings.push_back(
          {{{"layout", name_of(layout)}, {"size", fmt::format("{},{}", seen[rows], seen[rows + 1])}}});
  }
  return readings;
}

}  // namespace fovea
