#pragma once

#include <optional>
#include <vector>

#include "core/base/context.h"
#include "core/ops/glimpse/fill.h"

// Lays observed glimpses against the images that they may have come from.
namespace fovea {

/// How one observed glimpse compares with a window.
struct Overlay {
  bool copies_agree = true;
  bool fill_is_zero = true;
  bool fill_is_in_range = true;
  Index copied_pixels = 0;
  Index telling_copies = 0;  ///< Copied values unlike the image's corner, which may be a blank margin.

  bool fits() const { return copies_agree && (fill_is_zero || fill_is_in_range); }
};

class GlimpseLocator {
 public:
  /// `observed` is laid out as `geometry.glimpses`.
  GlimpseLocator(Tensor images, Tensor observed, const GlimpseGeometry& geometry, const Context& context);

  Overlay overlay(Index glimpse, const Window& window) const;

  /// Which noise the cells outside these windows look more like.
  Noise likelier_noise(const std::vector<Window>& windows) const;

  /// Where each glimpse lies. Nothing unless all are found, and on more evidence than chance could give.
  std::optional<std::vector<Window>> find_windows() const;

 private:
  struct Find {
    Window window;
    Index copied_pixels = -1;
    double evidence = 0;
  };
  class PixelIndex;

  Find find(Index glimpse, const PixelIndex& index) const;

  Tensor images_;
  Tensor observed_;
  GlimpseGeometry geometry_;
  Context context_;
  FillRanges ranges_;
};

}  // namespace fovea
