#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/op/param.h"

// What a descriptor can offer to the window's special views. The views attach to these, never to an op's
// name.
namespace fovea {

/// The distribution that an op's output is drawn from.
struct Density {
  std::function<double(double)> at;
  double mean = 0;
  double deviation = 0;
  double lo = 0;  ///< The interval worth drawing.
  double hi = 0;
};

/// The picked element's neighbourhood, input beside output.
struct Profile {
  std::string axis;   ///< What the positions count: "channel".
  Index first = 0;    ///< The position of the first value; a long row is shown only in part.
  Index picked = -1;  ///< The position to mark, if any.
  Range window;       ///< The positions that the picked element is calculated from.
  std::vector<double> input;
  std::vector<double> output;
  std::string output_name = "output";
};

/// The function that an op applies to each element, and the picked element's point on it.
struct Curve {
  std::function<double(double)> at;
  double x = 0;
  std::string name;
};

/// A step that one might take to undo this one.
struct WayBack {
  std::string label;
  std::string op;
  Arguments arguments;
};

enum class Framework { tensorflow, pytorch };

/// Python that takes each input from a framework tensor of its name and leaves the result in `output`.
struct PythonCode {
  Lines lines;
  Lines setup;                    ///< Goes before the inputs are made.
  std::optional<DType> works_in;  ///< The type that the inputs must be cast to.
  bool needs_session = false;     ///< For code that only TensorFlow 1 runs.
  std::string missing;            ///< With no lines: why the framework cannot do this.
};

}  // namespace fovea
