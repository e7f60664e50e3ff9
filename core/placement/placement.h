#pragma once

#include "core/op/op.h"
#include "core/placement/footprint.h"
#include "core/tensor/box_format.h"

// Where on its images an op looks. This is all that the engine and the window know of a glimpse.
namespace fovea {

/// The numbers that put one footprint somewhere, such as (y, x) or a box's four, in the order of its tensor.
using Place = std::array<float, 8>;

/// What a changed footprint stands for.
struct Edit {
  Place place{};
  Arguments arguments;  ///< Parameters that change with it, and so for every footprint.
};

/// What can be dragged, besides the whole footprint.
struct Handles {
  bool resize = false;
  bool rotate = false;
  bool shear = false;
  bool draw = false;  ///< Whether a new footprint is dragged open, since each has a size of its own.
};

/// The line that takes a coordinate to its point, in pixels from the image's edge.
struct AxisScale {
  double pixels_per_unit = 1;
  double origin = 0;

  double point(double coordinate) const { return origin + coordinate * pixels_per_unit; }
  double coordinate(double point) const {
    return pixels_per_unit == 0 ? 0 : (point - origin) / pixels_per_unit;
  }
};

/// For places that are points, with the columns y and x.
struct PointUnits {
  AxisScale down;
  AxisScale across;
  bool counts_pixels = true;
  bool names_corner = false;  ///< Whether the point is the footprint's top left corner, and not its centre.
};

/// How one signature reads its places.
struct Placing {
  ImageGeometry in;
  ImageGeometry patches;  ///< The output, with one image a place; `placing_of` counts them.
  Index levels = 1;       ///< How many patches each place gives, from the finest on.
  Lines columns = {"y", "x"};
  std::string convention;  ///< Differs between two placings that read the same numbers differently.
  std::optional<BoxFormat> box_format;  ///< For boxes, which may also come with their image's index first.
  std::optional<PointUnits> units;
  std::function<Footprint(const Place&, Index level)> footprint;
  /// The edit whose finest footprint is nearest to `to`.
  std::function<Edit(const Place& before, const Footprint& to)> fitted;

  // From the offer and the shape of the places.
  std::string input = "places";
  Dims place_dims = {2};
  Handles handles;
  Index per_image = 1;
  bool has_image_axis = false;  ///< Whether images and their places are two axes.

  /// For places whose first number is their image. They may come in any order, and any number for each.
  bool names_images = false;
  std::shared_ptr<const Dims> owners;  ///< Their images, once `follow` has seen them.

  void follow(const Tensor& places);
  Index count() const { return patches.images; }
  Index width() const { return std::ssize(columns); }
  /// -1 if no column has the name.
  Index column(std::string_view name) const;
  bool is_pair() const { return width() == 2 && column("y") >= 0 && column("x") >= 0; }
  Index image_of(Index place) const;
  /// Where the places name their images, those of others can lie between.
  Range places_of(Index image) const;
  /// The output, with one image for each level of each place.
  ImageGeometry stacked() const;
};

struct PlaceConvention {
  Arguments arguments;
  double favour = 0;  ///< How much likelier it is than the others, where all fit; 1 is as much as half of
                      ///< each box inside.
};

/// The offer of an op that looks at parts of its main input.
struct Placement {
  std::string input;      ///< The one that holds the places.
  Dims place_dims = {2};  ///< Its last axes, which hold one place.
  Handles handles;
  /// Needs to know only the main input's shape.
  std::function<Placing(const Signature&)> placing;
  /// Changes the parameters where these values of the column y make no sense under them. Optional.
  std::function<void(const Signature&, const std::vector<double>& values, Arguments&)> suit_units;
  /// The ways in which its numbers may be meant, for the user to choose among.
  std::vector<PlaceConvention> conventions;
};

/// Makes the offer, and lets the op take its places from a table with named columns.
void add_placement(Op& op, Placement placement);

/// The position of the input that the op's placement is about; -1 if it offers none.
int places_input(const Op& op);
/// Whether the output is the patches under the footprints, as a gradient op's is not.
bool gives_patches(const Op& op);

Placing placing_of(const Signature& signature);
Placing placing_of(const Call& call);
/// Before there are places that fit: it counts one.
Placing placing_on(const Op& op, const Arguments& arguments, const Spec& data);

}  // namespace fovea
