#pragma once

#include "core/render/frame.h"

namespace fovea {

/// The images that a picture's tiles are laid over. Its plane is stretched to their height and width.
struct Backdrop {
  Picture images;  ///< Showing the first.
  /// How many of the picture's elements go with each image; 0 if all go with the first.
  Index elements_an_image = 0;
  double opacity = 0.6;
  bool is_smooth = true;  ///< Bilinear between the elements' centres, and otherwise blocky.

  bool operator==(const Backdrop&) const = default;
};

/// `render_frame` for a picture that has a backdrop.
void render_overlay(const Picture& picture, const Viewport& viewport, Sampling sampling, Argb* pixels,
                    const Context& context);

}  // namespace fovea
