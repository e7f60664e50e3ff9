#pragma once

#include "core/op/param.h"

namespace fovea {

bool can_sweep(const Param& param);

/// One of `frames` evenly spaced values that include both ends, as the parameter's text. Each number of a
/// list moves on its own, and integers are rounded exactly.
std::string sweep_value(const Param& param, const std::string& from, const std::string& to, Index frames,
                        Index frame);

/// An end for a sweep of `frames` that starts at this value: its last number counts up, or a real doubles.
std::string likely_sweep_end(const Param& param, const std::string& from, Index frames);

}  // namespace fovea
