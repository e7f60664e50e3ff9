#include "ui/figure/gif.h"

#include <gif_lib.h>

#include "core/base/error.h"
#include "core/render/palette.h"

namespace fovea::ui {
namespace {

// The last of the 256 entries lets what is below show.
constexpr int kClearIndex = 255;

int keep_gif_bytes(GifFileType* gif, const GifByteType* bytes, int count) {
  static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
  return count;
}

}  // namespace

GifWriter::GifWriter(AtomicFile& file, double frames_per_second, bool transparent)
    : file_(file),
      hundredths_(qRound(100 / frames_per_second)),
      transparent_(transparent),
      gif_(EGifOpen(&encoded_, keep_gif_bytes, nullptr),
           [](GifFileType* gif) { EGifCloseFile(gif, nullptr); }) {
  if (!gif_) throw std::bad_alloc();
}

void GifWriter::flush(bool succeeded) {
  if (!succeeded) refuse(file_.name(), "the GIF could not be encoded");
  file_.write(std::exchange(encoded_, {}));
}

void GifWriter::start(QSize size) {
  constexpr std::string_view kLooping = "NETSCAPE2.0";
  constexpr std::array<GifByteType, 3> kForever = {1, 0, 0};
  GifFileType* gif = gif_.get();
  EGifSetGifVersion(gif, true);
  flush(EGifPutScreenDesc(gif, size.width(), size.height(), 8, 0, nullptr) == GIF_OK &&
        EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) == GIF_OK &&
        EGifPutExtensionBlock(gif, kLooping.size(), kLooping.data()) == GIF_OK &&
        EGifPutExtensionBlock(gif, kForever.size(), kForever.data()) == GIF_OK &&
        EGifPutExtensionTrailer(gif) == GIF_OK);
}

void GifWriter::add(const QImage& frame) {
  const QImage image = frame.convertToFormat(QImage::Format_ARGB32);
  if (last_.isNull()) start(image.size());
  const auto* now = reinterpret_cast<const Argb*>(image.constBits());
  const auto* before = transparent_ ? nullptr : reinterpret_cast<const Argb*>(last_.constBits());
  // What has not changed is left out, which keeps the file small and a photo from flickering.
  std::vector<Argb> changes(static_cast<std::size_t>(image.width()) * image.height());
  for (std::size_t i = 0; i < changes.size(); ++i)
    changes[i] = qAlpha(now[i]) < 128 || (before && before[i] == now[i]) ? 0 : now[i] | 0xff000000;
  last_ = image;

  IndexedPixels indexed = reduce_colours(changes, kClearIndex);
  std::array<GifColorType, kClearIndex + 1> colours{};
  std::ranges::transform(indexed.palette, colours.begin(), [](Argb colour) {
    return GifColorType{static_cast<GifByteType>(qRed(colour)), static_cast<GifByteType>(qGreen(colour)),
                        static_cast<GifByteType>(qBlue(colour))};
  });
  const ColorMapObject map{colours.size(), 8, false, colours.data()};
  const GraphicsControlBlock control{transparent_ ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT, false, hundredths_,
                                     kClearIndex};
  std::array<GifByteType, 4> extension{};
  EGifGCBToExtension(&control, extension.data());
  flush(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()) == GIF_OK &&
        EGifPutImageDesc(gif_.get(), 0, 0, image.width(), image.height(), false, &map) == GIF_OK &&
        EGifPutLine(gif_.get(), indexed.indices.data(), static_cast<int>(indexed.indices.size())) == GIF_OK);
}

void GifWriter::finish() { flush(EGifCloseFile(gif_.release(), nullptr) == GIF_OK); }

}  // namespace fovea::ui
