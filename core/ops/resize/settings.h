#pragma once

#include "core/op/call.h"
#include "core/op/param.h"
#include "core/ops/resize/resize.h"

namespace fovea {

/// One way to resize, with every default filled in. It has no size or layout.
struct ResizeSetting {
  ResizeOptions options;
  Arguments arguments;
};

/// Every combination that a convention takes, its defaults first.
const std::vector<ResizeSetting>& all_resize_settings();

/// "Pillow's cubic", with whatever differs from that library's defaults.
std::string setting_text(const ResizeOptions& options);

/// For each other convention that gives this call's values, the setting with which it does.
Lines equal_settings(const Signature& signature);

}  // namespace fovea
