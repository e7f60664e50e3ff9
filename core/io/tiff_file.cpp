#include "core/io/tiff_file.h"

#include <fcntl.h>
#include <tiffio.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/memory.h"

namespace fovea {
namespace {

int keep_tiff_error(TIFF* tiff, void* complaint, const char* /*module*/, const char* format,
                    va_list arguments) {
  const int cause = errno;
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  auto& kept = *static_cast<std::string*>(complaint);
  const bool system_refused = tiff && TIFFGetMode(tiff) != O_RDONLY && cause != 0;
  // libtiff numbers no line of a strip that it could not read.
  if (kept.empty())
    kept = system_refused ? std::generic_category().message(cause)
                          : replace_all(replace_all(text.data(), " at scanline 4294967295", ""), "\n", " ");
  return 1;
}

// Most warnings are of odd tags, or of data left over. The JPEG and fax decoders warn as they make pixels up.
int keep_tiff_damage(TIFF* tiff, void* complaint, const char* module, const char* format, va_list arguments) {
  const std::string_view from = module ? module : "";
  const bool damage = from == "JPEGLib" || from.starts_with("Fax3Decode") || from.starts_with("Fax4Decode");
  return damage ? keep_tiff_error(tiff, complaint, module, format, arguments) : 1;
}

}  // namespace

TiffFile::TiffFile(const std::filesystem::path& path)
    : failure_("the TIFF is damaged or cut short"), handle_(nullptr, TIFFClose) {
  // Not mapped, since the file may shrink while it is read.
  open(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "rm");
}

TiffFile::TiffFile(AtomicFile& file, bool big)
    : failure_(file.name() + ": cannot be written"), handle_(nullptr, TIFFClose) {
  errno = 0;
  open(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0), big ? "w8" : "w");
}

void TiffFile::open(int descriptor, const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_tiff_error, &complaint_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_tiff_damage, &complaint_);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), memory_limit());
  handle_.reset(TIFFFdOpenExt(descriptor, "TIFF", mode, options.get()));
  if (!handle_) close(descriptor);
  require(handle_ != nullptr);
}

void TiffFile::require(bool succeeded) const {
  if (!succeeded) fail("{}{}{}", failure_, complaint_.empty() ? "" : ": ", complaint_);
  complaint_.clear();
}

void TiffFile::require_sound(bool succeeded) const { require(succeeded && complaint_.empty()); }

}  // namespace fovea
