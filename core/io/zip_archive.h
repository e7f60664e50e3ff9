#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/base/text.h"
#include "core/io/streams.h"

struct zip;

namespace fovea {

/// A zip file open for reading, by one thread at a time.
class ZipArchive {
 public:
  explicit ZipArchive(const std::filesystem::path& path);

  Lines member_names() const;

  /// The member's checksum is verified when its last byte is read.
  std::unique_ptr<ByteSource> open_member(const std::string& name) const;
  /// By its place among the names, which may repeat.
  std::unique_ptr<ByteSource> open_member(Index position) const;

 private:
  std::shared_ptr<zip> archive_;
};

}  // namespace fovea
