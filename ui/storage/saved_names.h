#pragma once

#include "core/base/text.h"

// The words of the workspace format, each list in the order of its enumeration. Saved files hold them, so
// they never change.
namespace fovea::ui::saved_names {

inline constexpr const char* kVersionKey = "fovea_workspace";
inline constexpr int kVersion = 2;

inline const Lines kImageAxes = {"unknown", "image file", "channels last", "channels first"};
inline const Lines kPatterns = {"ramp", "checkerboard", "impulse", "ones", "random", "zone_plate", "ring"};
inline const Lines kPathAxes = {"N,T,2", "T,N,2", "T,2"};
inline const Lines kPairOrders = {"y,x", "x,y"};
inline const Lines kRoles = {"H", "W", "C", "N", "G"};
inline const Lines kMaps = {"grey", "viridis", "diverging"};
inline const Lines kRangeRules = {"bulk", "whole", "symmetric", "logarithmic", "each tile"};
inline const Lines kTileSorts = {"position", "mean", "deviation", "largest"};
inline const Lines kInputModes = {"windows", "path", "batch"};
inline const Lines kOutputModes = {"patches", "seen", "visits", "all visits"};
inline const Lines kComparisons = {"node", "variant", "gradient"};
inline const Lines kComparisonModes = {"side by side", "wipe", "flicker"};
inline const Lines kMetrics = {"absolute", "relative", "ulp"};
inline const Lines kBackgrounds = {"light", "dark", "transparent"};

}  // namespace fovea::ui::saved_names
