#include "core/io/zip_archive.h"

#include <zip.h>

#include "core/base/error.h"

namespace fovea {
namespace {

class ZipMember final : public ByteSource {
 public:
  ZipMember(std::shared_ptr<zip_t> archive, Index position)
      : archive_(std::move(archive)), file_(zip_fopen_index(archive_.get(), position, 0), zip_fclose) {
    zip_stat_t stat;
    if (!file_ || zip_stat_index(archive_.get(), position, 0, &stat) != 0)
      fail("a member of the archive cannot be read: {}", zip_strerror(archive_.get()));
    set_length(static_cast<Index>(std::min<zip_uint64_t>(stat.size, kMaxIndex)));
    is_stored_ = stat.comp_method == ZIP_CM_STORE;
    // PyTorch can be told to leave it out.
    has_checksum_ = stat.crc != 0;
  }

 private:
  bool seek_forward(Index count) override {
    return is_stored_ && zip_fseek(file_.get(), count, SEEK_CUR) == 0;
  }
  void read_exactly(void* out, Index count) override {
    // libzip compares the checksum only when it is asked for more than is left.
    char past_end = 0;
    if (zip_fread(file_.get(), out, count) != count ||
        (count == remaining() && has_checksum_ && zip_fread(file_.get(), &past_end, 1) != 0)) {
      const bool reported = zip_error_code_zip(zip_file_get_error(file_.get())) != ZIP_ER_OK;
      fail("the archive is damaged: {}",
           reported ? zip_file_strerror(file_.get()) : "a member is not of its stated size");
    }
  }

  bool is_stored_ = false;
  bool has_checksum_ = true;
  std::shared_ptr<zip_t> archive_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
};

}  // namespace

ZipArchive::ZipArchive(const std::filesystem::path& path) {
  int code = 0;
  zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code);
  if (!archive) fail("the archive is damaged or cut short");
  archive_.reset(archive, zip_discard);
}

Lines ZipArchive::member_names() const {
  Lines names;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    const char* name = zip_get_name(archive_.get(), i, 0);
    names.emplace_back(name ? name : "");
  }
  return names;
}

std::unique_ptr<ByteSource> ZipArchive::open_member(const std::string& name) const {
  const Index position = zip_name_locate(archive_.get(), name.c_str(), 0);
  if (position < 0) fail("the archive is damaged: it lacks {}", excerpt(name));
  return open_member(position);
}

std::unique_ptr<ByteSource> ZipArchive::open_member(Index position) const {
  return std::make_unique<ZipMember>(archive_, position);
}

}  // namespace fovea
