#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <mutex>

#include "core/base/context.h"

namespace fovea {

/// The files that one job reads, which it must not write over. They are known by inode, so no link or other
/// spelling of a path hides one. Safe to share between threads.
class FilesRead {
 public:
  void add(const std::filesystem::path& path);
  /// Refuses a path that leads to one of them.
  void require_other(const std::filesystem::path& output) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::pair<dev_t, ino_t>, std::string> names_;
};

/// Both do nothing for a context that keeps no such list.
void note_read(const std::filesystem::path& path, const Context& context);
void require_unread(const std::filesystem::path& output, const Context& context);

}  // namespace fovea
