#include "core/io/streams.h"

#include <unistd.h>

#include <random>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include "core/base/error.h"
#include "core/io/files_read.h"
#include "core/tensor/mapped_file.h"

namespace fovea {
namespace {

std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace

void ByteSource::read(void* out, Index count) {
  if (count > remaining_) fail("the file is cut short");
  read_exactly(out, count);
  remaining_ -= count;
}

std::string ByteSource::read_text(Index count) {
  if (count > remaining_) fail("the file is cut short");
  std::string text(count, '\0');
  read(text.data(), count);
  return text;
}

void ByteSource::skip(Index count) {
  if (count > remaining_) fail("the file is cut short");
  if (count > 0 && seek_forward(count)) remaining_ -= std::exchange(count, 0);
  for (constexpr Index kAtOnce = Index{1} << 16; count > 0; count -= kAtOnce)
    read_text(std::min(count, kAtOnce));
}

void ByteSource::read_large(std::byte* out, Index count, const Context& context) {
  if (count > remaining_) fail("the file is cut short");
  if (read_in_parallel(out, count, context)) {
    remaining_ -= count;
    return;
  }
  context.in_order().for_chunks(count, Index{8} << 20,
                                [&](Range chunk) { read(out + chunk.start, chunk.size()); });
}

FileSource::FileSource(const std::filesystem::path& path) : file_(nullptr, std::fclose) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) fail("{}", error.message());
  if (!is_regular_file(status))
    fail("it is {}", is_directory(status) ? "a folder, not a file" : "not a regular file");
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) fail("{}", system_cause());
  set_length(static_cast<Index>(std::filesystem::file_size(path, error)));
}

Tensor FileSource::map(const Spec& spec) {
  const Index offset = ftello(file_.get());
  Tensor mapped = offset % size_of(spec.dtype) == 0 ? map_array(file_.get(), offset, spec) : Tensor();
  skip(mapped ? mapped.byte_size() : 0);
  return mapped;
}

bool FileSource::seek_forward(Index count) { return fseeko(file_.get(), count, SEEK_CUR) == 0; }

void FileSource::read_exactly(void* out, Index count) {
  if (std::fread(out, 1, count, file_.get()) == static_cast<std::size_t>(count)) return;
  fail("{}", std::ferror(file_.get()) != 0 ? system_cause() : "the file shrank while it was read");
}

// From the page cache, one thread cannot copy as fast as memory delivers.
bool FileSource::read_in_parallel(std::byte* out, Index count, const Context& context) {
  const Index start = ftello(file_.get());
  context.for_chunks(count, Index{2} << 20, [&](Range chunk) {
    while (chunk.size() > 0) {
      const Index got = pread(fileno(file_.get()), out + chunk.start, chunk.size(), start + chunk.start);
      if (got <= 0) fail("{}", got < 0 ? system_cause() : "the file shrank while it was read");
      chunk.start += got;
    }
  });
  return seek_forward(count);
}

void MemorySource::read_exactly(void* out, Index count) {
  bytes_.copy(static_cast<char*>(out), count, bytes_.size() - remaining());
}

AtomicFile::AtomicFile(const std::filesystem::path& path, const Context& context) : name_(path.string()) {
  require_unread(path, context);
  std::error_code error;
  // Through a link, it is the link's target that gets replaced.
  target_ = std::filesystem::weakly_canonical(path, error);
  if (error) target_ = path;
  const auto old = std::filesystem::status(target_, error);
  if (exists(old) && !is_regular_file(old)) refuse(name_, "cannot be written: it is not a regular file");
  if (exists(old) && access(target_.c_str(), W_OK) != 0) fail_to_write();
  const auto temporary = target_.parent_path() / fmt::format(".fovea-{:08x}.part", std::random_device()());
  file_.reset(std::fopen(temporary.c_str(), "w+bxe"));
  if (!file_) fail_to_write();
  temporary_ = temporary;
  if (exists(old)) std::filesystem::permissions(temporary_, old.permissions(), error);
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
}

void AtomicFile::write(const void* data, Index count) {
  if (std::fwrite(data, 1, count, file_.get()) != static_cast<std::size_t>(count)) fail_to_write();
  // The disk starts on a large file while the rest is made. This is only a hint; `complete` reports any
  // failure.
  constexpr Index kBetweenHints = Index{4} << 20;
  if ((written_ + count) / kBetweenHints > written_ / kBetweenHints)
    sync_file_range(descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
  written_ += count;
}

void AtomicFile::complete() {
  if (std::fflush(file_.get()) != 0 || fsync(descriptor()) != 0 || std::fclose(file_.release()) != 0)
    fail_to_write();
}

void AtomicFile::commit() {
  if (file_) complete();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write();
  temporary_.clear();
}

void AtomicFile::fail_to_write() const { refuse(name_, "cannot be written: {}", system_cause()); }

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

std::string read_whole_file(const std::filesystem::path& path) {
  FileSource source(path);
  return source.read_text(source.remaining());
}

void write_file(const std::filesystem::path& path, std::string_view contents, const Context& context) {
  AtomicFile file(path, context);
  file.write(contents);
  file.commit();
}

}  // namespace fovea
