#include "core/io/files_read.h"

#include <sys/stat.h>

#include "core/base/error.h"

namespace fovea {

void FilesRead::add(const std::filesystem::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return;
  const std::scoped_lock lock(mutex_);
  names_.emplace(std::pair(file.st_dev, file.st_ino), path);
}

void FilesRead::require_other(const std::filesystem::path& output) const {
  struct stat file {};
  if (stat(output.c_str(), &file) != 0) return;
  const std::scoped_lock lock(mutex_);
  const auto found = names_.find({file.st_dev, file.st_ino});
  if (found == names_.end()) return;
  refuse(output.string(), "it is {}, and would be lost; choose another name",
         found->second == output ? "also an input" : "the same file as the input " + found->second);
}

void note_read(const std::filesystem::path& path, const Context& context) {
  if (context.files_read) context.files_read->add(path);
}

void require_unread(const std::filesystem::path& output, const Context& context) {
  if (context.files_read) context.files_read->require_other(output);
}

}  // namespace fovea
