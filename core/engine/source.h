#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/base/text.h"
#include "core/io/file_stamp.h"
#include "core/io/reading.h"

namespace fovea {

/// Where a loaded tensor can be read again.
struct FileOrigin {
  Lines paths;  ///< One file or folder, or the files of a batch; none for values that came from no file.
  std::string entry;  ///< The tensor's name within the file, if it has one.
  FileReading reading;

  explicit operator bool() const { return !paths.empty(); }
  Tensor load(const Context& context) const;
  /// Adds its files, and those of its folder, to what the context's job must not write over.
  void protect(const Context& context) const;
  /// Changes when any of the files does. Nothing if one is not there.
  std::optional<FileStamp> stamp() const;
  bool operator==(const FileOrigin&) const = default;
};

/// Tells a tensor's values from others: "uint8 1×300×451×3 crc32 0c0ffee0". Kept in the context's cache.
std::string fingerprint_of(const Tensor& tensor, const Context& context);

}  // namespace fovea
