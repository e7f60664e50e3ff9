#pragma once

#include "core/op/param.h"

namespace fovea {

bool can_sweep(const Param& param);

/// `frames` evenly spaced values of the parameter, as its text, with both ends. Each number of a list moves
/// on its own, and integers are rounded exactly.
Lines sweep_values(const Param& param, const std::string& from, const std::string& to, Index frames);

/// An end for a sweep of `frames` that starts at this value: its last number counts up, or a real doubles.
std::string likely_sweep_end(const Param& param, const std::string& from, Index frames);

}  // namespace fovea
