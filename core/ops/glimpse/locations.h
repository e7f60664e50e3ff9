#pragma once

#include "core/io/streams.h"
#include "core/op/op.h"
#include "core/ops/glimpse/glimpse_math.h"

// From locations as a user keeps them to the offsets that an op takes, and back.
namespace fovea {

enum class PathAxes {
  by_image,  ///< `[N,T,2]` or `[N,2]`, and whatever else the op takes as it is.
  by_step,   ///< `[T,N,2]`.
  shared,    ///< `[T,2]`: one path for every image.
};

/// How a tensor or table of locations is read. By default it is the op's offsets as they are.
struct Reading {
  PathAxes axes = PathAxes::by_image;
  std::optional<bool> x_first;  ///< Without it, a table's header or else the convention decides.

  /// Pairs a table's names with the images in turn. Only workspaces of format 1 ask for that.
  bool ignores_names = false;

  /// With what the header of a table settles.
  Reading settled_by(const Spec& stored) const;
  bool is_x_first(Coordinates coordinates) const { return x_first.value_or(coordinates.y_slot() == 1); }
  bool operator==(const Reading&) const = default;
};

/// The geometry of an op's windows on this data, before it has offsets that fit.
GlimpseGeometry geometry_on(const Op& op, const Arguments& arguments, const Spec& data);

/// Where each image that a table names is among the data's; empty if it names none. Refuses unless the names
/// and the images' files fit one to one.
Dims places_in_batch(const Spec& stored, const Reading& reading, const Spec& data);
/// The table with its rows moved to those places, which is the order that all below takes them in.
Tensor in_batch_order(const Tensor& stored, const Reading& reading, const Spec& data);

/// The readings that suit these locations, the likeliest first.
std::vector<PathAxes> possible_axes(const Spec& stored, Index images);
/// "[T,N,2]".
std::string axes_text(PathAxes axes, const Spec& stored, Index images);

/// Of `geometry`, these use only the images and the coordinates. Locations that need no change are not
/// copied.
Spec offsets_spec(const Spec& stored, const Reading& reading, const GlimpseGeometry& geometry);
Tensor offsets_from(const Tensor& stored, const Reading& reading, const GlimpseGeometry& geometry);

/// The way back, for a settled reading. A shared path is taken from `image`.
Tensor stored_form(const Tensor& offsets, const Reading& reading, const GlimpseGeometry& geometry,
                   Index image);

/// Writes `.npy` as the locations are stored, or `.csv` with a header that names its columns.
void save_locations(const Tensor& stored, const Reading& reading, const GlimpseGeometry& geometry,
                    const std::filesystem::path& path, const Context& context);

}  // namespace fovea
