#pragma once

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// What becomes of a frame's rectangle before the next frame is drawn.
enum class Disposal { keep, clear, restore };

/// One frame of a PNG or GIF, which may cover only part of the picture.
struct AnimationFrame {
  Tensor patch;  ///< `[1,h,w,C]`, with the animation's type and channels.
  Index top = 0;
  Index left = 0;
  bool blends = false;  ///< Whether what is below shows through its alpha.
  Disposal disposal = Disposal::keep;
  std::vector<double> background;  ///< The pixel that clearing leaves; zeros if this is empty.
  std::vector<double>
      clear_pixel;  ///< For a picture without alpha, the one pixel that counts as transparent.
};

/// Builds whole frames, as a viewer shows them.
class Animation {
 public:
  /// `spec` is `[frames,H,W,C]`, of uint8 or uint16.
  explicit Animation(const Spec& spec);

  /// The first frame is drawn on its own background.
  void add(const AnimationFrame& frame);
  /// Refuses unless all the frames have come.
  Tensor finish();

 private:
  void clear(Range rows, Range columns, const std::vector<double>& background);

  TensorBuilder frames_;
  Index added_ = 0;
  std::vector<std::byte> canvas_;  ///< What the next frame is drawn on.
};

/// uint8 RGBA as RGB, if every pixel is opaque.
Tensor without_opaque_alpha(const Tensor& images, const Context& context);

}  // namespace fovea
