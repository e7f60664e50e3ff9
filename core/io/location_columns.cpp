#include "core/io/location_columns.h"

#include <map>

#include "core/io/batch.h"
#include "core/io/box_names.h"

namespace fovea {
namespace {

using Positions = std::map<std::string_view, std::size_t>;

std::optional<std::size_t> first_of(const Positions& positions, const Lines& names) {
  for (const std::string& name : names) {
    if (positions.contains(name)) return positions.at(name);
  }
  return std::nullopt;
}

// "loc_y" for "loc_x", and "y (px)" for "x (px)".
std::optional<std::size_t> partner_of(const Positions& positions, std::string name) {
  if (name == "col" || name == "column") return first_of(positions, {"row"});
  if (!name.starts_with('x') && !name.ends_with('x')) return std::nullopt;
  (name.starts_with('x') ? name.front() : name.back()) = 'y';
  return first_of(positions, {name});
}

std::optional<LocationColumns> only_pair(const Positions& positions) {
  if (positions.contains("x") && positions.contains("y")) return {{positions.at("y"), positions.at("x")}};
  std::vector<LocationColumns> pairs;
  for (const auto& [name, x] : positions) {
    if (const auto y = partner_of(positions, std::string(name))) pairs.push_back({*y, x});
  }
  return pairs.size() == 1 ? std::optional(pairs[0]) : std::nullopt;
}

}  // namespace

std::optional<LocationColumns> location_columns(const Lines& names, const Cells& row) {
  Positions positions;
  for (std::size_t i = 0; i < names.size(); ++i) positions.emplace(names[i], i);
  std::optional<LocationColumns> columns = only_pair(positions);
  const std::map<std::string, std::size_t> box = box_number_names(names);
  if (!columns && box.empty()) return std::nullopt;
  if (!columns) columns = {.y = box.begin()->second, .x = box.rbegin()->second, .has_pair = false};
  const auto file = std::ranges::find_if(
      row, [](std::string_view cell) { return is_image_name(cell) || cell.ends_with(".npy"); });
  columns->image = file != row.end() ? file - row.begin()
                                     : first_of(positions, {"file", "filename", "image", "img", "image_id",
                                                            "img_id", "sample", "sample_id"});
  columns->step = first_of(positions, {"step", "t", "glimpse"});
  // Beside the points of a path, a width and height are more likely the image's.
  if (!columns->step || !box.contains("x")) columns->box = box;
  return columns;
}

}  // namespace fovea
