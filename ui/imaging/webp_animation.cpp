#include <webp/demux.h>

#include <cstring>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/animation.h"
#include "core/io/streams.h"
#include "ui/imaging/animated_images.h"

namespace fovea::ui {

bool is_animated_webp(const std::filesystem::path& path) {
  constexpr Index kFlagsAt = 20;
  FileSource source(path);
  const std::string head = source.read_text(std::min(source.remaining(), kFlagsAt + 1));
  return std::ssize(head) > kFlagsAt && head.substr(12, 4) == "VP8X" && (head.back() & ANIMATION_FLAG) != 0;
}

Tensor read_animated_webp(const std::filesystem::path& path, const Context& context) {
  require_memory(static_cast<double>(FileSource(path).remaining()), "its size", "the animation");
  const std::string bytes = read_whole_file(path);
  const WebPData data{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> index(WebPDemux(&data), WebPDemuxDelete);
  if (!index) fail("the animation is damaged or cut short");
  const auto fact = [&](WebPFormatFeature feature) -> Index { return WebPDemuxGetI(index.get(), feature); };
  const Dims dims = {fact(WEBP_FF_FRAME_COUNT), fact(WEBP_FF_CANVAS_HEIGHT), fact(WEBP_FF_CANVAS_WIDTH), 4};
  if (dims[0] == 0) fail("the animation is damaged: it has no frame");
  TensorBuilder frames({DType::uint8, Shape(dims), ImageAxes::image_file}, "its frames");
  const std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> decoder(
      WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
  const Index frame_bytes = frames.size() / dims[0];
  context.in_order().for_chunks(dims[0], 1, [&](Range frame) {
    std::uint8_t* pixels = nullptr;
    int time = 0;
    if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &pixels, &time) == 0)
      fail("frame {} is damaged", frame.start);
    std::memcpy(frames.bytes(frame.start * frame_bytes), pixels, frame_bytes);
  });
  return without_opaque_alpha(frames.finish(), context);
}

}  // namespace fovea::ui
