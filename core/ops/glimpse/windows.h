#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/op/param.h"
#include "core/ops/glimpse/glimpse_math.h"
#include "core/placement/placement.h"
#include "core/tensor/tensor.h"

// From offsets to windows and back.
namespace fovea {

struct Offset {
  float y = 0;
  float x = 0;

  bool operator==(const Offset&) const = default;
};

Offset offset_at(const Tensor& offsets, Coordinates coordinates, Index glimpse);
/// Where nothing is known of the offsets, it counts one glimpse.
GlimpseGeometry glimpse_geometry(const Signature& signature);
/// Whether an offset names its window's top left corner rather than its centre.
bool is_corner_offset(Coordinates coordinates);
Window window_at(const GlimpseGeometry& geometry, const Tensor& offsets, Index glimpse);
std::vector<Window> all_windows(const GlimpseGeometry& geometry, const Tensor& offsets,
                                const Context& context);

/// The line that takes an offset to its own point.
AxisScale offset_scale(Coordinates coordinates, Index extent);

/// An offset with few digits whose window starts at `start`; `preferred` if that does. Where float32 has no
/// such offset, the nearest.
float offset_for_start(Coordinates coordinates, Index start, Index extent, Index size,
                       std::optional<float> preferred = std::nullopt);

/// The offset that gives `window` under `geometry`.
Offset offset_for_window(const GlimpseGeometry& geometry, const Window& window, Offset preferred);

/// The parameter that sets the windows' size.
Arguments with_window_size(Arguments arguments, Index height, Index width);

}  // namespace fovea
