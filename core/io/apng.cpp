#include "core/io/apng.h"

#include <zlib.h>

#include "core/base/memory.h"
#include "core/io/animation.h"
#include "core/io/orientation.h"
#include "core/io/png.h"
#include "core/io/reading.h"

namespace fovea {
namespace {

constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1a\n";

Index big_endian_at(std::string_view bytes, std::size_t at, std::size_t length = 4) {
  if (at + length > bytes.size()) fail("the PNG is damaged: a chunk is too short");
  Index value = 0;
  for (const unsigned char byte : bytes.substr(at, length)) value = value << 8 | byte;
  return value;
}

std::string big_endian_bytes(std::uint64_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

struct PngChunk {
  std::string type;
  std::string data;

  static PngChunk read(ByteSource& source) {
    const Index length = big_endian_at(source.read_text(4), 0);
    PngChunk chunk{source.read_text(4), source.read_text(length)};
    if (source.read_text(4) != chunk.checksum()) fail("the PNG is damaged: a chunk has the wrong checksum");
    return chunk;
  }

  std::string checksum() const {
    const auto add = [](uLong crc, const std::string& bytes) {
      return crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    };
    return big_endian_bytes(add(add(0, type), data));
  }

  std::string bytes() const { return big_endian_bytes(data.size()) + type + data + checksum(); }
};

class ApngReader {
 public:
  explicit ApngReader(const Context& context) : context_(context) {}

  Tensor read(ByteSource& source) {
    const auto length = static_cast<double>(source.remaining());
    source.skip(kPngSignature.size());
    for (PngChunk chunk = PngChunk::read(source); chunk.type != "IEND"; chunk = PngChunk::read(source)) {
      take(chunk);
      context_.report(1 - static_cast<double>(source.remaining()) / length);
    }
    finish_frame();
    if (!animation_) fail("the animation is damaged: it has no frame");
    ReadReport report;
    if (has_own_still_)
      report.set_aside = {"a still that is no frame of the animation (--animation=first loads it)"};
    return with_report(turned_upright(animation_->finish(), orientation_, context_), report);
  }

 private:
  void take(const PngChunk& chunk) {
    if (chunk.type == "IHDR") header_ = chunk.data;
    if (chunk.type == "PLTE" || chunk.type == "tRNS") colours_ += chunk.bytes();
    if (chunk.type == "tRNS") transparency_ = chunk.data;
    if (chunk.type == "eXIf") orientation_ = exif_orientation(chunk.data);
    if (chunk.type == "acTL") count_ = big_endian_at(chunk.data, 0);
    if (chunk.type == "IDAT" && control_.empty()) has_own_still_ = true;
    if (chunk.type == "IDAT" && !control_.empty()) pixels_ += chunk.bytes();
    if (chunk.type != "fcTL" && chunk.type != "fdAT") return;
    if (big_endian_at(chunk.data, 0) != sequence_++)
      fail("the animation is damaged: its chunks are out of order");
    if (chunk.type == "fdAT") {
      pixels_ += PngChunk{"IDAT", chunk.data.substr(4)}.bytes();
      return;
    }
    finish_frame();
    control_ = chunk.data;
  }

  void finish_frame() {
    if (control_.empty()) return;
    const Index disposal = big_endian_at(control_, 24, 1);
    const Index blending = big_endian_at(control_, 25, 1);
    const Dims sides = {big_endian_at(header_, 4), big_endian_at(header_, 0)};
    if (disposal > 2 || blending > 1)
      fail("the animation is damaged: a frame is to be drawn in an unknown way");
    const std::string png = std::string(kPngSignature) +
                            PngChunk{"IHDR", control_.substr(4, 8) + header_.substr(8)}.bytes() + colours_ +
                            std::exchange(pixels_, {}) + PngChunk{"IEND"}.bytes();
    MemorySource source(png);
    AnimationFrame frame{read_png(source, context_.unreported()), big_endian_at(control_, 16),
                         big_endian_at(control_, 12), blending == 1, static_cast<Disposal>(disposal)};
    const Index channels = frame.patch.dims()[3];
    for (Index c = 0; channels % 2 == 1 && std::ssize(transparency_) == 2 * channels && c < channels; ++c)
      frame.clear_pixel.push_back(static_cast<double>(big_endian_at(transparency_, 2 * c, 2)));
    if (!animation_) {
      spec_ = frame.patch.spec();
      spec_.shape = Shape({count_, sides[0], sides[1], channels});
      animation_.emplace(spec_);
      frame.blends = false;
    }
    if (frame.patch.dtype() != spec_.dtype || channels != spec_.shape[3])
      fail("the animation is damaged: its frames differ in kind");
    animation_->add(frame);
  }

  const Context& context_;
  std::string header_;
  std::string colours_;
  std::string transparency_;
  std::string control_;  ///< Of the frame whose `pixels_` are being gathered.
  std::string pixels_;
  Index count_ = 0;
  Index sequence_ = 0;
  int orientation_ = 1;
  bool has_own_still_ = false;
  Spec spec_;
  std::optional<Animation> animation_;
};

}  // namespace

bool is_animated_png(ByteSource& source) {
  constexpr Index kChunkStart = 8;
  for (Index skipped = kPngSignature.size(); skipped + kChunkStart <= source.remaining();) {
    source.skip(skipped);
    const std::string start = source.read_text(kChunkStart);
    if (start.ends_with("acTL") || start.ends_with("IDAT")) return start.ends_with("acTL");
    skipped = big_endian_at(start, 0) + 4;
  }
  return false;
}

Tensor read_animated_png(ByteSource& source, const Context& context) {
  require_memory(static_cast<double>(source.remaining()), "its size", "the animation");
  return ApngReader(context).read(source);
}

}  // namespace fovea
