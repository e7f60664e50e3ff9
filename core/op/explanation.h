#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/element/scalar.h"
#include "core/tensor/box.h"

namespace fovea {

/// Elements of one input, in that input's own coordinates.
struct Source {
  int input = 0;
  Box box;
};

/// Where one output element came from.
struct Explanation {
  Scalar value;
  std::string origin;           ///< Ends the headline: "copied from input[0, 2, 3, 0]".
  std::vector<Source> sources;  ///< None for a fill or a draw.
  Lines steps;                  ///< The arithmetic, for a fixed-width font.
  bool uses_fill = false;       ///< Fill follows a whole image's statistics, which `sources` leaves out.

  void add(const Lines& lines) { steps.insert(steps.end(), lines.begin(), lines.end()); }
};

/// An intermediate value, with enough digits to follow the arithmetic by hand.
std::string step_number(double value);

/// "1 + 2 + 3", with the middle of a long sum left out. `term` gives the text of one term.
std::string sum_text(Index count, const std::function<std::string(Index)>& term);

}  // namespace fovea
