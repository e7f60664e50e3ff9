#pragma once

#include <filesystem>
#include <memory>

#include "core/io/streams.h"

struct tiff;

namespace fovea {

/// A libtiff handle whose complaints are kept rather than printed.
class TiffFile {
 public:
  explicit TiffFile(const std::filesystem::path& path);
  /// For writing. A `big` one may pass 4 GiB.
  TiffFile(AtomicFile& file, bool big);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  tiff* get() const { return handle_.get(); }
  /// Refuses, in libtiff's words, unless a call `succeeded`. What libtiff got over is forgotten.
  void require(bool succeeded) const;
  /// For a call that gives pixels, which libtiff may have made up while it complained.
  void require_sound(bool succeeded) const;

 private:
  void open(int descriptor, const char* mode);

  std::string failure_;
  mutable std::string complaint_;
  std::unique_ptr<tiff, void (*)(tiff*)> handle_;
};

}  // namespace fovea
