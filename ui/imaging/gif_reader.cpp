#include <gif_lib.h>

#include "core/io/animation.h"
#include "core/io/reading.h"
#include "core/io/streams.h"
#include "ui/imaging/animated_images.h"

namespace fovea::ui {
namespace {

class GifReader {
 public:
  explicit GifReader(const std::filesystem::path& path) : source_(path) {
    const auto read = [](GifFileType* gif, GifByteType* out, int count) {
      auto& source = *static_cast<ByteSource*>(gif->UserData);
      count = static_cast<int>(std::min<Index>(count, source.remaining()));
      try {
        source.read(out, count);
      } catch (const Error&) {
        return 0;
      }
      return count;
    };
    gif_.reset(DGifOpen(static_cast<ByteSource*>(&source_), read, nullptr));
    if (!gif_) fail("the GIF's header is damaged or cut short");
  }

  /// Counts the frames. The picture grows to hold them, as it does in browsers.
  Spec measure() {
    Dims dims = {0, gif_->SHeight, gif_->SWidth, 4};
    for (; next_frame(); ++dims[0]) {
      dims[1] = std::max<Index>(dims[1], gif_->Image.Top + gif_->Image.Height);
      dims[2] = std::max<Index>(dims[2], gif_->Image.Left + gif_->Image.Width);
      int code_size = 0;
      GifByteType* block = nullptr;
      require(DGifGetCode(gif_.get(), &code_size, &block));
      while (block) require(DGifGetCodeNext(gif_.get(), &block));
    }
    return {DType::uint8, Shape(dims), ImageAxes::image_file};
  }

  AnimationFrame read_frame() {
    if (!next_frame()) fail("the file shrank while it was read");
    const GifImageDesc& image = gif_->Image;
    const ColorMapObject* palette = image.ColorMap ? image.ColorMap : gif_->SColorMap;
    if (!palette || image.Width == 0 || image.Height == 0)
      fail("the GIF is damaged: a frame has no colours or no pixels");
    TensorBuilder patch({DType::uint8, Shape({1, image.Height, image.Width, 4})}, "its size");
    std::vector<GifPixelType> line(image.Width);
    for (const int y : row_order(image)) {
      require(DGifGetLine(gif_.get(), line.data(), image.Width));
      auto* out = patch.data<std::uint8_t>() + Index{4} * y * image.Width;
      for (const int index : line) out = std::ranges::copy(pixel_of(palette, index), out).out;
    }
    const bool is_opaque = control_.TransparentColor == NO_TRANSPARENT_COLOR;
    const std::array<std::uint8_t, 4> background =
        is_opaque ? pixel_of(gif_->SColorMap, gif_->SBackGroundColor) : std::array<std::uint8_t, 4>{};
    const Disposal disposal =
        control_.DisposalMode == DISPOSE_BACKGROUND
            ? Disposal::clear
            : (control_.DisposalMode == DISPOSE_PREVIOUS ? Disposal::restore : Disposal::keep);
    return {patch.finish(), image.Top, image.Left, true, disposal, {background.begin(), background.end()}};
  }

 private:
  void require(int status) const {
    if (status == GIF_OK) return;
    if (source_.remaining() == 0) fail("the file is cut short");
    const char* cause = GifErrorString(gif_->Error);
    fail("the GIF is damaged: {}", cause ? cause : "it cannot be decoded");
  }

  bool next_frame() {
    control_ = {.TransparentColor = NO_TRANSPARENT_COLOR};
    while (true) {
      GifRecordType type = UNDEFINED_RECORD_TYPE;
      require(DGifGetRecordType(gif_.get(), &type));
      if (type == TERMINATE_RECORD_TYPE) return false;
      if (type == IMAGE_DESC_RECORD_TYPE) break;
      int code = 0;
      GifByteType* block = nullptr;
      require(DGifGetExtension(gif_.get(), &code, &block));
      if (code == GRAPHICS_EXT_FUNC_CODE && block)
        require(DGifExtensionToGCB(block[0], block + 1, &control_));
      while (block) require(DGifGetExtensionNext(gif_.get(), &block));
    }
    // giflib would otherwise keep a copy of each frame's palette.
    GifFreeSavedImages(gif_.get());
    gif_->ImageCount = 0;
    require(DGifGetImageDesc(gif_.get()));
    return true;
  }

  std::array<std::uint8_t, 4> pixel_of(const ColorMapObject* palette, int index) const {
    if (index == control_.TransparentColor) return {};
    const GifColorType colour =
        palette && index < palette->ColorCount ? palette->Colors[index] : GifColorType{};
    return {colour.Red, colour.Green, colour.Blue, 255};
  }

  static std::vector<int> row_order(const GifImageDesc& image) {
    using Passes = std::vector<std::pair<int, int>>;
    std::vector<int> rows;
    for (const auto& [first, step] :
         image.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
      for (int y = first; y < image.Height; y += step) rows.push_back(y);
    }
    return rows;
  }

  FileSource source_;
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif_{
      nullptr, [](GifFileType* gif) { DGifCloseFile(gif, nullptr); }};
  GraphicsControlBlock control_{};
};

}  // namespace

Tensor read_gif(const std::filesystem::path& path, const Context& context) {
  ReadLog log(context);
  Spec spec = GifReader(path).measure();
  if (spec.shape[0] > 1 && log.follows("animation", "first")) {
    log.set_aside("the other frames");
    spec.shape = Shape({1, spec.shape[1], spec.shape[2], 4});
  }
  Animation animation(spec);
  GifReader reader(path);
  context.in_order().for_chunks(spec.shape[0], 1,
                                [&](Range /*frame*/) { animation.add(reader.read_frame()); });
  log.report.needs_qt = true;
  return with_report(without_opaque_alpha(animation.finish(), context), log.report);
}

}  // namespace fovea::ui
