#include "ui/imaging/qt_images.h"

#include <fcntl.h>

#include <QBuffer>
#include <QColorSpace>
#include <QFile>
#include <QImageReader>
#include <QtEndian>
#include <cstring>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/orientation.h"
#include "core/io/reading.h"
#include "core/io/streams.h"
#include "core/render/first_look.h"
#include "core/render/ranges.h"
#include "ui/imaging/animated_images.h"

namespace fovea::ui {
namespace {

// Qt's codecs go on after damage and only log it, so a reading thread collects its own messages.
thread_local Lines* codec_messages = nullptr;

void divert_codec_messages() {
  static const QtMessageHandler kNext =
      qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& where, const QString& text) {
        if (codec_messages) return codec_messages->push_back(text.toStdString());
        kNext(type, where, text);
      });
}

// The messages of libjpeg that mean lost pixels; stray bytes between segments lose none.
bool reports_damage(const std::string& message) {
  return (message.starts_with("Corrupt JPEG data") && message.find("extraneous") == std::string::npos) ||
         message.starts_with("Premature end");
}

// Qt takes the missing rows of a short BMP for black.
void require_whole_bmp(QFile& file, QSize size) {
  const QByteArray head = file.peek(38).leftJustified(38, '\0');
  const auto word = [&](int at) -> Index { return qFromLittleEndian<quint32>(head.constData() + at); };
  const bool old_header = word(14) == 12;
  const Index bits = word(old_header ? 24 : 28) & 0xffff;
  const bool run_length = !old_header && (word(30) == 1 || word(30) == 2);
  const Index data = run_length ? word(34) : (size.width() * bits + 31) / 32 * 4 * size.height();
  if (file.size() < word(10) + data) fail("the file is cut short");
}

// A progressive JPEG that ends between two scans decodes without complaint, only blurred. What follows its
// end may be further pictures, or a video.
void require_whole_jpeg(QFile& file, ReadLog& log) {
  const QByteArray bytes = file.readAll();
  // Segments are skipped by their length, since a thumbnail inside one has an end marker of its own.
  for (qsizetype at = 2; (at = bytes.indexOf('\xff', at)) >= 0 && at + 1 < bytes.size(); ++at) {
    const auto marker = static_cast<uchar>(bytes[at + 1]);
    if (marker == 0xd9) {
      if (const qsizetype rest = bytes.size() - at - 2; rest > 0)
        log.set_aside(fmt::format("the last {} bytes (after the picture)", rest));
      return;
    }
    const bool has_length = marker >= 0xc0 && marker != 0xff && (marker < 0xd0 || marker > 0xd8);
    if (has_length && at + 3 < bytes.size()) at += 1 + qFromBigEndian<quint16>(bytes.constData() + at + 2);
  }
  fail("the file is cut short");
}

// Qt reads the orientation of a JPEG, but not of a WebP.
int webp_orientation(QFile& file) {
  constexpr qint64 kMostExifBytes = 1 << 16;
  for (qint64 at = 12; file.seek(at) && file.bytesAvailable() >= 8;) {
    const QByteArray chunk = file.read(8).leftJustified(8, '\0');
    const qint64 bytes = qFromLittleEndian<quint32>(chunk.constData() + 4);
    if (chunk.startsWith("EXIF"))
      return exif_orientation(file.read(std::min(bytes, kMostExifBytes)).toStdString());
    at += 8 + bytes + bytes % 2;
  }
  return 1;
}

// By descriptor, since Qt cannot hold a name that is not UTF-8.
void open_for_qt(QFile& file, const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("{}", std::generic_category().message(errno));
  file.open(descriptor, QIODevice::ReadOnly, QFile::AutoCloseHandle);
}

Tensor read_still(const QByteArray& codec, const std::filesystem::path& path, ReadLog& log) {
  QFile file;
  open_for_qt(file, path);
  Lines messages;
  divert_codec_messages();
  codec_messages = &messages;
  const auto stop_collecting = qScopeGuard([] { codec_messages = nullptr; });

  QImageReader reader(&file, codec);
  reader.setAutoTransform(true);
  const QSize size = reader.size();
  if (size.isEmpty()) fail("the image's header is damaged or cut short");
  require_memory(4.0 * size.width() * size.height(), "its size",
                 fmt::format("{}×{} pixels", size.width(), size.height()));
  QFile check;
  open_for_qt(check, path);
  if (codec == "bmp") require_whole_bmp(check, size);
  if (codec == "jpeg") require_whole_jpeg(check, log);
  const QImage image = reader.read();
  if (const auto damage = std::ranges::find_if(messages, reports_damage); damage != messages.end())
    fail("the image is damaged: {}", *damage);
  if (image.isNull())
    fail("the image is damaged or cut short: {}",
         messages.empty() ? reader.errorString().toStdString() : messages.back());
  return tensor_from_image(image);
}

Tensor read_with_qt(const QByteArray& codec, const std::filesystem::path& path, const Context& context) {
  ReadLog log(context);
  log.report.needs_qt = true;
  if (codec != "webp") {
    const Tensor image = read_still(codec, path, log);
    return with_report(image, log.report);
  }
  const bool is_animated = is_animated_webp(path);
  const bool takes_all = is_animated && !log.follows("animation", "first");
  if (is_animated && !takes_all) log.set_aside("the other frames");
  const Tensor images = takes_all ? read_animated_webp(path, context) : read_still(codec, path, log);
  QFile file;
  open_for_qt(file, path);
  return with_report(turned_upright(images, webp_orientation(file), context), log.report);
}

}  // namespace

void add_qt_image_formats() {
  // The memory limit is checked before each read instead.
  QImageReader::setAllocationLimit(0);
  const auto add = [](const char* name, const char* codec,
                      const std::function<bool(std::string_view)>& recognises) {
    add_format(
        {name, recognises, single_entry(std::bind_front(read_with_qt, QByteArray(codec))), true, true});
  };
  add("JPEG", "jpeg", [](std::string_view head) { return head.starts_with("\xff\xd8\xff"); });
  add("BMP", "bmp", [](std::string_view head) {
    return head.starts_with("BM") && head.size() > 17 && head[16] == 0 && head[17] == 0;
  });
  add("WebP", "webp", [](std::string_view head) {
    return head.starts_with("RIFF") && head.size() >= 12 && head.substr(8, 4) == "WEBP";
  });
  const auto is_gif = [](std::string_view head) {
    return head.starts_with("GIF87a") || head.starts_with("GIF89a");
  };
  add_format({"GIF", is_gif, single_entry(read_gif), true});
}

Tensor tensor_from_image(const QImage& image) {
  const bool grey = image.depth() <= 8 && image.allGray();
  const Index channels = image.hasAlphaChannel() ? 4 : (grey ? 1 : 3);
  const QImage::Format format =
      channels == 4 ? QImage::Format_RGBA8888 : (grey ? QImage::Format_Grayscale8 : QImage::Format_RGB888);
  TensorBuilder tensor(
      {DType::uint8, Shape({1, image.height(), image.width(), channels}), ImageAxes::image_file}, "its size");
  const Index row_bytes = image.width() * channels;
  // In bands, so that the converted copy stays small.
  constexpr int kBandRows = 256;
  for (int top = 0; top < image.height(); top += kBandRows) {
    QImage band = image.copy(0, top, image.width(), std::min(kBandRows, image.height() - top));
    band.setColorSpace({});
    band.convertTo(format);
    for (int y = 0; y < band.height(); ++y)
      std::memcpy(tensor.bytes((top + y) * row_bytes), band.constScanLine(y), row_bytes);
  }
  return tensor.finish();
}

QImage render_image(const Picture& picture, const Viewport& viewport, Sampling sampling,
                    const Context& context) {
  if (viewport.width <= 0 || viewport.height <= 0) return {};
  // From the pool, since fresh pages would cost as much as the frame.
  using Pixels = std::shared_ptr<std::byte>;
  const Pixels pixels = allocate(sizeof(Argb) * viewport.width * viewport.height);
  render_frame(picture, viewport, sampling, reinterpret_cast<Argb*>(pixels.get()), context);
  return {reinterpret_cast<uchar*>(pixels.get()),
          viewport.width,
          viewport.height,
          QImage::Format_ARGB32_Premultiplied,
          [](void* owner) { delete static_cast<Pixels*>(owner); },
          new Pixels(pixels)};
}

QImage laid_over(const QColor& background, QImage image) {
  lay_over(background.rgb(), reinterpret_cast<Argb*>(image.bits()), Index{image.width()} * image.height());
  image.reinterpretAsFormat(QImage::Format_RGB32);
  return image;
}

QImage render_thumbnail(const Tensor& tensor, QSize size, const Context& context) {
  if (tensor.size() == 0) return {};
  constexpr Index kSmallestTile = 32 * 32;
  Arrangement arrangement = first_arrangement(tensor);
  const Plane whole(tensor.dims(), arrangement);
  if (tensor.rank() > 2 &&
      (whole.down().extent * whole.across().extent >= kSmallestTile || !is_floating(tensor.dtype())))
    std::ranges::replace(arrangement.roles, AxisRole::grid, AxisRole::slider);
  arrangement.widens_hairline = tensor.spec().axes == ImageAxes::unknown;
  Picture picture{.tensor = tensor, .plane = Plane(tensor.dims(), arrangement)};
  picture.colouring = measured_colouring(tensor, picture.plane, RangeRule::bulk, context);
  return render_whole(picture, size, context);
}

QImage render_whole(const Picture& picture, QSize size, const Context& context) {
  const auto width = static_cast<double>(picture.plane.across().length());
  const auto height = static_cast<double>(picture.plane.down().length());
  const double scale = std::min(size.width() / width, size.height() / height);
  const Viewport viewport{scale, 0, 0, std::max(1, qRound(width * scale)),
                          std::max(1, qRound(height * scale))};
  return render_image(picture, viewport, width * height < 4e6 ? Sampling::area : Sampling::nearest, context);
}

QByteArray png_of(const QImage& image) {
  QBuffer encoded;
  if (!image.save(&encoded, "png")) fail("the picture could not be encoded");
  return encoded.data();
}

}  // namespace fovea::ui
