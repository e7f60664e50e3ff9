#pragma once

#include "core/render/colours.h"
#include "core/render/plane.h"

namespace fovea {

/// What a cell of an element map is marked as. A higher one wins where cells share a pixel.
enum class Mark : std::uint8_t { none, repeated, spilled, dropped, unseen };

Argb colour_of(Mark mark);

struct Backdrop;

/// A tensor with all that decides how it looks.
struct Picture {
  Tensor tensor;
  Tensor marks;  ///< Optional: uint8 Marks, shaped as `tensor`.
  Plane plane;
  Colouring colouring;
  /// Zoomed out, a pixel shows its largest cell rather than the mean, so that one error stays visible.
  bool keeps_peaks = false;
  std::shared_ptr<const Backdrop> backdrop;  ///< Optional.

  bool operator==(const Picture&) const = default;
};

/// The part of a plane that a rectangle of pixels shows.
struct Viewport {
  double scale = 1;  ///< Pixels a cell.
  double left = 0;   ///< The plane's coordinates at the first pixel's corner.
  double top = 0;
  int width = 0;
  int height = 0;

  CellBlock cells() const;
  bool operator==(const Viewport&) const = default;
};

enum class Sampling {
  nearest,  ///< One cell a pixel, so the cost depends on the viewport alone. Exact when magnified.
  /// The mean of all the cells in a pixel; any NaN, infinity or mark among them shows. Under the
  /// diverging map, where weights would cancel to a blank, it is their root mean square, signed.
  area,
};

/// Writes `width` × `height` pixels, transparent where there is no cell.
void render_frame(const Picture& picture, const Viewport& viewport, Sampling sampling, Argb* pixels,
                  const Context& context);

/// Makes pixels opaque by putting an opaque colour behind them.
void lay_over(Argb background, Argb* pixels, Index count);

}  // namespace fovea
