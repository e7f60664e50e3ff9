#include "core/io/numbered_files.h"

#include <deque>

#include "core/base/error.h"

namespace fovea {

std::filesystem::path numbered_path(const std::filesystem::path& path, Index number, Index count) {
  const std::size_t digits = std::max<std::size_t>(3, std::to_string(count - 1).size());
  return path.parent_path() /
         fmt::format("{}-{:0{}}{}", path.stem().string(), number, digits, path.extension().string());
}

void write_numbered(const std::filesystem::path& path, Index count, bool replaces, const Context& context,
                    const std::function<void(Index, AtomicFile&)>& write) {
  constexpr Index kMostNumberedFiles = 1000000;
  if (count > kMostNumberedFiles)
    refuse(path.string(), "that would be {} files; the most is {}", count, kMostNumberedFiles);
  for (Index number = 0; !replaces && number < count; ++number) {
    if (std::error_code unknown; exists(numbered_path(path, number, count), unknown))
      refuse(numbered_path(path, number, count).string(), "exists already; choose another name or folder");
  }
  std::deque<AtomicFile> files;
  context.in_order().for_chunks(count, 1, [&](Range chunk) {
    write(chunk.start, files.emplace_back(numbered_path(path, chunk.start, count), context));
    files.back().complete();
  });
  for (AtomicFile& file : files) file.commit();
}

}  // namespace fovea
