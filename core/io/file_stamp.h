#pragma once

#include <filesystem>
#include <optional>

namespace fovea {

/// Enough to tell that a file has been written again.
struct FileStamp {
  std::uintmax_t bytes = 0;
  std::filesystem::file_time_type written;

  /// Nothing for a file that is not there.
  static std::optional<FileStamp> of(const std::filesystem::path& path) {
    std::error_code missing;
    const FileStamp stamp{is_directory(path, missing) ? 0 : file_size(path, missing),
                          last_write_time(path, missing)};
    return missing ? std::nullopt : std::optional(stamp);
  }

  bool operator==(const FileStamp&) const = default;
};

}  // namespace fovea
