#include "core/io/numbered_files.h"

#include <deque>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"

namespace fovea {

namespace {

constexpr std::size_t kLeastDigits = 3;

std::size_t digits_for(Index count) { return std::max(kLeastDigits, std::to_string(count - 1).size()); }

std::filesystem::path with_number(const std::filesystem::path& path, Index number, std::size_t digits) {
  return path.parent_path() /
         fmt::format("{}-{:0{}}{}", path.stem().string(), number, digits, path.extension().string());
}

// Whoever reads the folder next would take what is left of the old series for part of the new one.
void require_no_leftovers(const std::filesystem::path& path, Index count) {
  const std::size_t before_number = path.stem().native().size() + 1;
  std::set<std::filesystem::path> leftovers;
  std::error_code unknown;
  for (const auto& item : std::filesystem::directory_iterator(path.parent_path() / ".", unknown)) {
    const std::string stem = item.path().stem();
    const std::size_t digits = stem.size() - std::min(before_number, stem.size());
    const Index number = digits < kLeastDigits ? -1 : parse_integer(stem.substr(before_number)).value_or(-1);
    if (number < 0 || with_number(path, number, digits).filename() != item.path().filename()) continue;
    // A name with other digits, such as out-2024.png, is of a series only if that has a start.
    if (digits == digits_for(count) ? number >= count : exists(with_number(path, 0, digits), unknown))
      leftovers.insert(with_number(path, number, digits));
  }
  if (leftovers.empty()) return;
  refuse(leftovers.begin()->string(),
         "{} would be left of an earlier series, beside the {} new files; remove that series, or choose "
         "another name",
         leftovers.size() == 1 ? "it" : fmt::format("it and {} more", leftovers.size() - 1), count);
}

}  // namespace

std::filesystem::path numbered_path(const std::filesystem::path& path, Index number, Index count) {
  return with_number(path, number, digits_for(count));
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
  require_no_leftovers(path, count);
  std::deque<AtomicFile> files;
  context.in_order().for_chunks(count, 1, [&](Range chunk) {
    write(chunk.start, files.emplace_back(numbered_path(path, chunk.start, count), context));
    files.back().complete();
  });
  for (AtomicFile& file : files) file.commit();
}

}  // namespace fovea
