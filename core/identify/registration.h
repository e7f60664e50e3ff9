#pragma once

#include "core/identify/planes.h"

// Where in a source image a target was taken from, whatever its scale, colours and resampling.
namespace fovea {

/// Where the target's two edges lie along one axis of the source, in pixels from its edge. In a flipped
/// target, `to` is the smaller.
struct Span {
  double from = 0;
  double to = 0;
};

/// Down, and across.
using View = std::array<Span, 2>;

/// The mean of an image's channels, summed so that any rectangle's mean takes four lookups.
class SummedImage {
 public:
  SummedImage(const Planes& planes, std::array<Range, 2> part);

  Index extent(int axis) const { return extents_[axis]; }

  /// Of the rectangles between neighbouring edges, row by row. The edges may fall, and lie between pixels.
  std::vector<float> means(const std::vector<double>& down, const std::vector<double>& across) const;

 private:
  std::array<Index, 2> extents_;
  std::vector<double> sums_;
};

/// The likeliest few, among those whose shorter share of the source's sides lies between the two given.
std::vector<View> find_views(const SummedImage& source, const SummedImage& target, double most_share,
                             double least_share, const Context& context);

/// The best place for a target that has the source's own scale.
View find_crop(const Planes& source, const Planes& target, std::array<Range, 2> part, const Context& context);

}  // namespace fovea
