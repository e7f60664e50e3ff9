#pragma once

#include <QImage>

#include "ui/canvas/drawing.h"

// A drawing as pixels or as a PDF. For any thread.
namespace fovea::ui {

/// The size that `rasterise` gives. Refuses one that is too large.
QSize pixel_size(QSize size, double scale);
/// Turns drawings into pixels. It keeps their trails, so that a frame costs no more than the one before.
class Rasteriser {
 public:
  explicit Rasteriser(double scale) : pixels_an_inch_(96 * scale) {}

  QImage image_of(const Drawing& drawing, const Context& context);

 private:
  struct DrawnTrail {
    QPolygonF points;
    Index count = 0;
    QRect area;
    QImage image;
  };

  void extend(DrawnTrail& drawn, const Drawing::Trail& trail, QRect area, QSize size) const;

  double pixels_an_inch_;
  double scale_ = 1;  ///< Pixels a unit of the drawing at hand.
  std::vector<DrawnTrail> trails_;
};

QByteArray pdf_of(const Drawing& drawing, const QString& title, double scale, const Context& context);

inline constexpr double kLeastEmbeddedScale = 3;

/// Pixels to embed in a vector file. Each cell is a whole number of them, and enough that a viewer which
/// smooths images still shows sharp cells.
struct EmbeddedImage {
  QImage pixels;
  QRectF target;
};
EmbeddedImage embedded_image(const Drawing::Cells& cells, const QRectF& clip, double scale,
                             const Context& context);

}  // namespace fovea::ui
