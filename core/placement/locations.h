#pragma once

#include <filesystem>

#include "core/placement/placement.h"

// From locations as a user keeps them to the places that an op takes, and back. The shapes are written for
// pairs; other places have their own last axes in place of the 2.
namespace fovea {

enum class PathAxes {
  by_image,  ///< `[N,T,2]` or `[N,2]`, and whatever else the op takes as it is.
  by_step,   ///< `[T,N,2]`.
  shared,    ///< `[T,2]`: one path for every image.
};

/// How a tensor or table of locations is read. By default it is the op's places as they are.
struct Reading {
  PathAxes axes = PathAxes::by_image;
  std::optional<bool> x_first;  ///< For pairs. Without it, a table's header or else the convention decides.
  /// Pairs a table's names with the images in turn. Only workspaces of format 1 ask for that.
  bool ignores_names = false;

  /// With what the header of a table settles.
  Reading settled_by(const Spec& stored) const;
  bool is_x_first(const Placing& placing) const { return x_first.value_or(placing.column("x") == 0); }
  bool operator==(const Reading&) const = default;
};

/// Whether it is a table whose header says where the places are.
inline bool has_named_columns(const Spec& stored) {
  return stored.table || (stored.boxes && !stored.boxes->columns.empty());
}

/// Where each image that a table names is among the data's; empty if it names none. Refuses unless the names
/// and the images' files fit one to one.
Dims positions_in_batch(const Spec& stored, const Reading& reading, const Spec& data, const Placing& placing);
/// The table with its rows moved to those positions, which is the order that all below takes them in.
/// Boxes keep their order, and get the positions as their images.
Tensor in_batch_order(const Tensor& stored, const Reading& reading, const Spec& data, const Placing& placing);

/// The readings that suit these locations, the likeliest first.
std::vector<PathAxes> possible_axes(const Spec& stored, const Placing& placing);
/// "[T,N,2]".
std::string axes_text(PathAxes axes, const Spec& stored, const Placing& placing);

Spec places_spec(const Spec& stored, const Reading& reading, const Placing& placing);
/// Locations that need no change are not copied.
Tensor read_places(const Tensor& stored, const Reading& reading, const Placing& placing);
/// The same, with a table's rows first matched to the images.
Tensor read_places(const Tensor& stored, const Reading& reading, const Signature& signature);

/// The way back, for a settled reading. A shared path is taken from `image`.
Tensor stored_form(const Tensor& places, const Reading& reading, const Placing& placing, Index image);

/// Writes `.npy` as the locations are stored, or `.csv` with a header that names its columns.
void save_locations(const Tensor& stored, const Reading& reading, const Placing& placing,
                    const std::filesystem::path& path, const Context& context);

}  // namespace fovea
