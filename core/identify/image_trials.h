#pragma once

#include "core/identify/resize_fit.h"
#include "core/identify/trial.h"

namespace fovea {

/// How an input and an observed tensor are read as images.
struct ImageReading {
  Layout layout;                ///< The input's.
  std::string observed;         ///< The letter of each observed axis that is longer than 1.
  std::array<Index, 2> size;    ///< The observed height and width.
  Index channels;               ///< And its channels.
  std::vector<double> border;   ///< Its border's colour, if it has one.
  std::array<Range, 2> inner;   ///< What lies within that border.
  bool has_few_values = false;  ///< As it has if it was uint8 on the way.
};

/// The steps of a fit, for each place at which the values may have been rounded to uint8.
std::vector<Trial> image_trials(const ResizeFit& fit, const ImageReading& reading, const Tensor& input,
                                const Context& context);

/// The same for a resize that needs nothing around it, given the rest of its arguments.
Trial lone_resize_trial(const ResizeSetting& setting, const Arguments& arguments, const Tensor& input,
                        const Context& context);

}  // namespace fovea
