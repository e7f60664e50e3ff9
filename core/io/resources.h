#pragma once

#include <filesystem>

namespace fovea {

/// A file or folder that ships with the program, such as "samples/chelsea.png".
inline std::filesystem::path shipped_path(const std::filesystem::path& relative) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/fovea" /
         relative;
}

}  // namespace fovea
