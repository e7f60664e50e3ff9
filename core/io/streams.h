#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/context.h"
#include "core/base/text.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// Deflate packs at most this many bytes into one, which exposes a false size before anything is allocated.
inline constexpr Index kMostDeflated = 1032;

/// Bytes of a known length, read in order. Errors give the cause, and the caller adds the file's name.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  Index remaining() const { return remaining_; }

  /// Fails if fewer bytes are left.
  void read(void* out, Index count);
  std::string read_text(Index count);
  template <class T>
  T read_value() {
    T value{};
    read(&value, sizeof value);
    return value;
  }
  void skip(Index count);
  /// Reports progress and can be cancelled.
  void read_large(std::byte* out, Index count, const Context& context);

  /// The next bytes as a tensor, without reading them; a null tensor where that cannot be done.
  virtual Tensor map(const Spec& /*spec*/) { return {}; }

 protected:
  virtual void read_exactly(void* out, Index count) = 0;
  /// False where the bytes can only be read in order.
  virtual bool read_in_parallel(std::byte* /*out*/, Index /*count*/, const Context& /*context*/) {
    return false;
  }
  /// False where the bytes can only be read.
  virtual bool seek_forward(Index /*count*/) { return false; }
  void set_length(Index length) { remaining_ = length; }

 private:
  Index remaining_ = 0;
};

using FileHandle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::filesystem::path& path);
  Tensor map(const Spec& spec) override;

 private:
  void read_exactly(void* out, Index count) override;
  bool read_in_parallel(std::byte* out, Index count, const Context& context) override;
  bool seek_forward(Index count) override;

  FileHandle file_;
};

/// Bytes that the caller keeps alive.
class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) { set_length(std::ssize(bytes)); }

 private:
  void read_exactly(void* out, Index count) override;
  bool seek_forward(Index /*count*/) override { return true; }

  std::string_view bytes_;
};

/// A file that takes its name only once it is complete, so that a failure harms no existing file.
class AtomicFile {
 public:
  /// Refuses a file that the context's job has read.
  AtomicFile(const std::filesystem::path& path, const Context& context);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(const void* data, Index count);
  void write(std::string_view text) { write(text.data(), std::ssize(text)); }
  /// Puts the contents on the disk and closes the file, which still lacks its name.
  void complete();
  void commit();

  const std::string& name() const { return name_; }
  /// For a library that does its own writing.
  int descriptor() const { return fileno(file_.get()); }

 private:
  [[noreturn]] void fail_to_write() const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  FileHandle file_{nullptr, std::fclose};
  Index written_ = 0;
};

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

std::string read_whole_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view contents, const Context& context = {});

}  // namespace fovea
