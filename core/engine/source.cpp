#include "core/engine/source.h"

#include <fmt/core.h>
#include <zlib.h>

#include "core/base/cache.h"
#include "core/base/error.h"
#include "core/io/batch.h"
#include "core/io/files_read.h"
#include "core/io/tensor_file.h"

namespace fovea {

Tensor FileOrigin::load(const Context& context) const {
  const Context own = with_reading(context, reading);
  if (paths.size() > 1) return load_batch(paths, own);
  return load_tensor(entry.empty() ? paths.at(0) : paths.at(0) + ":" + entry, own);
}

void FileOrigin::protect(const Context& context) const {
  for (const std::string& path : paths) note_read(path, context);
  if (std::error_code unknown; paths.size() != 1 || !std::filesystem::is_directory(paths[0], unknown)) return;
  try {
    for (const std::string& file : batch_files(paths[0])) note_read(file, context);
  } catch (const Error&) {
    // A folder that no longer holds a batch has nothing to lose.
  }
}

std::optional<FileStamp> FileOrigin::stamp() const {
  // This is asked several times a second. A larger folder still shows files being added or removed.
  constexpr std::size_t kMostWatched = 1000;
  Lines watched(paths.begin(), paths.begin() + static_cast<Index>(std::min(paths.size(), kMostWatched)));
  std::error_code not_a_folder;
  for (std::filesystem::directory_iterator item(paths.at(0), not_a_folder), end;
       item != end && watched.size() < kMostWatched; item.increment(not_a_folder)) {
    if (!item->path().filename().string().starts_with('.')) watched.push_back(item->path());
  }
  std::optional<FileStamp> all = FileStamp::of(watched[0]);
  for (std::size_t i = 1; all && i < watched.size(); ++i) {
    const std::optional<FileStamp> one = FileStamp::of(watched[i]);
    if (!one && i < paths.size()) return std::nullopt;
    if (one) all = {all->bytes + one->bytes, std::max(all->written, one->written)};
  }
  return all;
}

std::string fingerprint_of(const Tensor& tensor, const Context& context) {
  constexpr Index kPieceBytes = Index{1} << 22;
  const std::string key = fmt::format("fingerprint {}", tensor.id());
  if (const auto kept = context.cache ? context.cache->find<std::string>(key) : nullptr) return *kept;
  std::vector<uLong> pieces(ceil_div(tensor.byte_size(), kPieceBytes));
  context.for_chunks(tensor.byte_size(), kPieceBytes, [&](Range piece) {
    pieces[piece.start / kPieceBytes] =
        crc32_z(0, reinterpret_cast<const Bytef*>(tensor.bytes()) + piece.start, piece.size());
  });
  uLong crc = 0;
  for (Index i = 0; i < std::ssize(pieces); ++i)
    crc = crc32_combine(crc, pieces[i], std::min(kPieceBytes, tensor.byte_size() - i * kPieceBytes));
  const auto text =
      std::make_shared<std::string>(fmt::format("{} crc32 {:08x}", spec_text(tensor.spec()), crc));
  if (context.cache) context.cache->keep(key, text, 0);
  return *text;
}

}  // namespace fovea
