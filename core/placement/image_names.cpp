#include "core/placement/image_names.h"

#include <algorithm>
#include <unordered_map>

#include "core/base/error.h"

namespace fovea {
namespace {

std::string_view stem_of(std::string_view name) { return name.substr(0, name.rfind('.')); }

// "139" for 000139.jpg; empty for a name that is no number.
std::string_view number_in_name(std::string_view name) {
  const std::string_view stem = stem_of(name);
  if (stem.empty() || stem.find_first_not_of("0123456789") != std::string_view::npos) return {};
  return stem.substr(std::min(stem.find_first_not_of('0'), stem.size() - 1));
}

}  // namespace

bool are_numbered(const FileNames& files) {
  return files &&
         std::ranges::all_of(*files, [](const std::string& file) { return !number_in_name(file).empty(); });
}

Dims positions_of_names(const Lines& names, bool are_numbers, const FileNames& files,
                        std::string_view culprit) {
  if (!files)
    refuse(culprit,
           "the table names {}, and the images have no file names to match; open them as files or a folder, "
           "or number them from 0 in the table",
           excerpt(names.front()));
  constexpr Index kSeveral = -1;
  std::unordered_map<std::string_view, Index> places;
  for (Index i = 0; i < std::ssize(*files); ++i) {
    const std::string_view file = (*files)[i];
    for (const std::string_view key : {file, are_numbers ? number_in_name(file) : stem_of(file)}) {
      if (const auto place = places.emplace(key, i).first; place->second != i) place->second = kSeveral;
    }
  }
  Dims positions;
  for (const std::string_view path : names) {
    const std::string_view name = path.substr(path.find_last_of("/\\") + 1);
    const auto place = places.find(places.contains(name) ? name : stem_of(name));
    if (place == places.end())
      refuse(culprit, "the table names {}, and the images have no such file; their first is {}",
             excerpt(path), excerpt(files->front()));
    if (place->second == kSeveral)
      refuse(culprit, "the name {} does not tell one image from the others; number the images instead",
             excerpt(name));
    positions.push_back(place->second);
  }
  return positions;
}

}  // namespace fovea
