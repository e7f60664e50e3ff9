#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/op/param.h"
#include "core/ops/glimpse/glimpse_math.h"
#include "core/tensor/tensor.h"

// From offsets to windows and back.
namespace fovea {

struct Offset {
  float y = 0;
  float x = 0;

  bool operator==(const Offset&) const = default;
};

Offset offset_at(const Tensor& offsets, Coordinates coordinates, Index glimpse);
/// float32 offsets, in the order of the convention.
Tensor build_offsets(const Dims& dims, Coordinates coordinates,
                     const std::function<Offset(Index)>& offset_of);
Dims offsets_dims(Index images, Index each);
/// Whether an offset names its window's top left corner rather than its centre.
bool is_corner_offset(Coordinates coordinates);
Window window_at(const GlimpseGeometry& geometry, const Tensor& offsets, Index glimpse);
std::vector<Window> all_windows(const GlimpseGeometry& geometry, const Tensor& offsets,
                                const Context& context);

/// The share of a window's cells that lie in the image.
double share_inside(const Window& window, const ImageGeometry& image);

/// The line that takes an offset to its own point, in pixels from the image's edge.
struct OffsetScale {
  double pixels_per_unit = 1;
  double origin = 0;

  double point(double offset) const { return origin + offset * pixels_per_unit; }
  double offset(double point) const { return pixels_per_unit == 0 ? 0 : (point - origin) / pixels_per_unit; }
};

OffsetScale offset_scale(Coordinates coordinates, Index extent);

/// An offset with few digits whose window starts at `start`; `preferred` if that does. Where float32 has no
/// such offset, the nearest.
float offset_for_start(Coordinates coordinates, Index start, Index extent, Index size,
                       std::optional<float> preferred = std::nullopt);

/// The offset that gives `window` under `geometry`.
Offset offset_for_window(const GlimpseGeometry& geometry, const Window& window, Offset preferred);

/// Offsets that give the same windows under other coordinates.
Tensor convert_offsets(const Tensor& offsets, const GlimpseGeometry& from, const GlimpseGeometry& to);

/// float32 offsets with one glimpse moved.
Tensor with_offset(const Tensor& offsets, Coordinates coordinates, Index glimpse, Offset offset);

/// The images of a batch have equally many glimpses, so these two change every image's.
Tensor with_glimpse_added(const Tensor& offsets, const GlimpseGeometry& geometry, Offset offset);
Tensor with_glimpse_removed(const Tensor& offsets, const GlimpseGeometry& geometry, Index glimpse);

/// The first image's glimpses, for each of `images`.
Tensor offsets_for_batch(const Tensor& offsets, const GlimpseGeometry& geometry, Index images);

/// A few glimpses of each image, one of them over the edge.
Tensor starting_offsets(const GlimpseGeometry& geometry);

/// The parameter that sets the windows' size.
Arguments with_window_size(Arguments arguments, Index height, Index width);

}  // namespace fovea
