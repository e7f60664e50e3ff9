#include "core/io/box_names.h"

#include <algorithm>

namespace fovea {
namespace {

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name.substr(0, name.find(" (")));
  std::erase_if(bare, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  for (const std::string_view prefix : {"boundingbox", "bbox", "box", "bb"}) {
    if (bare.starts_with(prefix)) return bare.substr(prefix.size());
  }
  return bare;
}

bool is_one_of(std::string_view name, const Lines& bare_names) {
  return std::ranges::count(bare_names, bare_name(name)) > 0;
}

}  // namespace

std::map<std::string, std::size_t> box_number_names(const Lines& names) {
  using Meanings = std::vector<std::pair<std::string, Lines>>;
  // Corners come first, since a width and height beside them are the image's.
  static const std::vector<Meanings> kForms = [] {
    const Meanings corner = {{"x1", {"x1", "xmin", "minx", "left", "xtl", "x0"}},
                             {"y1", {"y1", "ymin", "miny", "top", "ytl", "y0"}}};
    const Meanings size = {{"w", {"w", "width"}}, {"h", {"h", "height"}}};
    const auto both = [](Meanings first, const Meanings& second) {
      first.insert(first.end(), second.begin(), second.end());
      return first;
    };
    return std::vector{both(corner, {{"x2", {"x2", "xmax", "maxx", "right", "xbr"}},
                                     {"y2", {"y2", "ymax", "maxy", "bottom", "ybr"}}}),
                       Meanings{{"x1", {"x0"}}, {"y1", {"y0"}}, {"x2", {"x1"}}, {"y2", {"y1"}}},
                       both(corner, size),
                       both({{"cx", {"cx", "xc", "xcenter", "centerx", "xcentre", "centrex"}},
                             {"cy", {"cy", "yc", "ycenter", "centery", "ycentre", "centrey"}}},
                            size),
                       both({{"x", {"x"}}, {"y", {"y"}}}, size)};
  }();
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) positions.emplace(bare_name(names[i]), i);
  }
  // Four corners are a polygon.
  if (positions.contains("x3")) return {};
  for (const Meanings& form : kForms) {
    std::map<std::string, std::size_t> found;
    for (const auto& [meaning, spellings] : form) {
      const auto name =
          std::ranges::find_if(spellings, [&](const std::string& each) { return positions.contains(each); });
      if (name != spellings.end()) found[meaning] = positions.at(*name);
    }
    if (found.size() == form.size()) return found;
  }
  return {};
}

bool is_label_name(std::string_view name) {
  return is_one_of(name, {"label", "labels", "labelname", "name", "class", "classname", "classid", "cls",
                          "category", "categoryname", "categoryid", "object"});
}

bool is_score_name(std::string_view name) {
  return is_one_of(name, {"score", "scores", "confidence", "conf", "prob", "probability"});
}

}  // namespace fovea
