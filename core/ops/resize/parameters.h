#pragma once

#include "core/op/call.h"
#include "core/ops/resize/resize.h"

// Which convention takes which method and parameter.
namespace fovea {

std::vector<Param> resize_params();

/// Fills in the convention's defaults, and refuses what it lacks.
void settle_convention(ResizeOptions& options);

/// Keeps the nearest method, and drops what no longer applies.
void follow_resize_change(const Signature& before, const std::string& changed, Arguments& arguments);

/// Each convention with each of its methods and options.
std::vector<Arguments> every_resize_setting();

}  // namespace fovea
