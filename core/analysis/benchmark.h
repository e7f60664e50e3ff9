#pragma once

#include "core/op/backend.h"

namespace fovea {

struct Timing {
  double median_ms = 0;
  double least_ms = 0;
  Index calls = 0;
};

/// Warms up, then repeats for at least `seconds` and at least three times.
Timing time_repeatedly(const Backend::Stopwatch& once, double seconds, const Context& context);

/// The least that an op must read and write: its inputs and output, with glimpses reading only their windows.
Index bytes_moved(const Call& call);

}  // namespace fovea
