#include <zlib.h>

#include "core/base/error.h"
#include "core/io/format.h"
#include "core/io/idx.h"
#include "core/io/npy.h"

namespace fovea {
namespace {

// Its length is only a bound, since gzip states the true one at the end and modulo 2^32.
class GzipSource final : public ByteSource {
 public:
  explicit GzipSource(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) fail("it cannot be opened");
    set_length(FileSource(path).remaining() * kMostDeflated);
  }

  /// The checksum is compared here.
  void require_end() {
    char extra = 0;
    if (take(&extra, 1) != 0) fail("it holds more data than its header says");
  }

 private:
  Index take(void* out, Index count) {
    const auto got = static_cast<Index>(gzfread(out, 1, count, file_.get()));
    int code = Z_OK;
    gzerror(file_.get(), &code);
    if (code != Z_OK) fail("the gzip stream is {}", code == Z_BUF_ERROR ? "cut short" : "damaged");
    return got;
  }

  void read_exactly(void* out, Index count) override {
    if (take(out, count) != count) fail("the file is cut short");
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

Tensor read_gzipped(const std::filesystem::path& path, const Context& context) {
  const std::string head = GzipSource(path).read_text(6);
  const bool is_npy = npy_format().recognises(head);
  if (!is_npy && !starts_like_idx(head)) fail("only IDX and .npy can be read gzipped; unpack it first");
  GzipSource source(path);
  Tensor tensor = is_npy ? read_npy(source, context) : read_idx(source, context);
  source.require_end();
  return tensor;
}

}  // namespace

Format gzip_format() {
  return {.recognises = [](std::string_view head) { return head.starts_with("\x1f\x8b\x08"); },
          .open = single_entry(read_gzipped),
          .is_easily_mistaken = true};
}

}  // namespace fovea
