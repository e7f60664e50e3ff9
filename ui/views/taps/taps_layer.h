#pragma once

#include "core/offers/taps.h"
#include "ui/tools/image_tiles.h"

namespace fovea::ui {

/// Shades the taps of one sample by their weight, and may veil the pixels that nothing reads.
class TapsLayer : public Layer {
 public:
  struct Content {
    std::optional<ImageGeometry> images;
    std::optional<Sample> sample;
    std::array<std::vector<bool>, 2> read;  ///< Empty unless the unread pixels are shown.
    bool is_exported = true;
  };

  explicit TapsLayer(Canvas& canvas) : canvas_(canvas) {}

  void show(Content content);
  /// Pans a zoomed view whose sample has left it.
  void bring_sample_into_view();
  void paint(QPainter& painter) override;
  bool is_exported() const override { return content_.is_exported; }

 private:
  void paint_unread(QPainter& painter, const ImageTile& tile) const;
  void paint_sample(QPainter& painter, const ImageTile& tile, const Sample& sample) const;

  Canvas& canvas_;
  Content content_;
};

}  // namespace fovea::ui
