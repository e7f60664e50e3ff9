#pragma once

#include <array>

#include "core/io/tiff_page.h"

namespace fovea {

/// Whether the indices have more than 8 bits, or alpha beside them.
inline bool is_deep_palette(const TiffPage& page) { return page.bits > 8 || page.samples > 1; }

/// Colours are uint8, as other readers give them, unless indices of over 8 bits pick finer ones.
Spec looked_up_spec(const Spec& indices, bool has_fine_colours);

/// The current page's palette. It lasts until the file goes to another page.
class TiffPalette {
 public:
  TiffPalette(const TiffFile& file, const TiffPage& page);

  /// Whether 8 bits cannot tell its colours.
  bool has_fine_colours() const;
  /// Writes one image of the batch. Samples after a pixel's index follow its colour.
  void look_up(const Tensor& indices, TensorBuilder& batch, Index image) const;

 private:
  bool any_entry(bool (*holds)(std::uint16_t)) const;

  std::array<std::uint16_t*, 3> entries_{};
  int bits_;
};

}  // namespace fovea
