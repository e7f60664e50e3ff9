#pragma once

#include "core/placement/placement.h"

// Reading and editing a tensor of places. What these make is float32, and keeps its labels and scores.
namespace fovea {

/// A finite number too large for float32 stays finite.
float as_finite_float(double value);
/// `wanted` to a hundredth of a pixel; but `before`, with all its digits, if that is as near.
float dragged_number(float before, double wanted, double pixels_a_unit);

Place place_at(const Tensor& places, const Placing& placing, Index which);

/// `each` places for every image.
Tensor build_places(const Placing& placing, Index each, const std::function<Place(Index)>& place_of);

/// The point that stands for a place on a path: its own, or else its footprint's centre.
Point anchor_of(const Placing& placing, const Place& place);
/// A new place with that point. With a `zoom`, it has no more digits than that many screen pixels a pixel
/// tell apart.
Place place_anchored_at(const Placing& placing, Point anchor, std::optional<double> zoom = std::nullopt);
Place place_centred_at(const Placing& placing, Point centre);
Place shifted_place(const Placing& placing, const Place& place, Point by, double zoom);

Tensor with_place(const Tensor& places, const Placing& placing, Index which, const Place& place);
/// Unless the places name their images, those have equally many, and these two change every image's.
Tensor with_place_added(const Tensor& places, const Placing& placing, Index image, Place place);
Tensor with_place_removed(const Tensor& places, const Placing& placing, Index which);
/// The first image's places, for each image of `to`.
Tensor places_for_batch(const Tensor& places, const Placing& from, const Placing& to);
/// Places that give the same footprints under another convention.
Tensor converted_places(const Tensor& places, const Placing& from, const Placing& to);

}  // namespace fovea
