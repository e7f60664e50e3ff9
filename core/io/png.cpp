#include "core/io/png.h"

#include <png.h>

#include <zlib.h>
#include "core/base/error.h"
#include "core/io/apng.h"
#include "core/io/format.h"
#include "core/io/orientation.h"
#include "core/io/reading.h"

// libpng rather than Qt, whose reader turns grey with alpha into four channels and prints its own errors.
namespace fovea {
namespace {

constexpr Index kRowsPerCheck = 64;

// libpng is built with unwind tables, so its callbacks can throw in place of a longjmp.
[[noreturn]] void throw_png_error(png_structp /*png*/, png_const_charp message) {
  fail("the PNG is damaged: {}", message);
}
void ignore_png_warning(png_structp /*png*/, png_const_charp /*message*/) {}

struct PngReader {
  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_png_error, ignore_png_warning);
  png_infop info = png_create_info_struct(png);

  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct PngWriter {
  png_structp png =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_png_error, ignore_png_warning);
  png_infop info = png_create_info_struct(png);

  ~PngWriter() { png_destroy_write_struct(&png, &info); }
};

void for_rows_in_order(Index rows, const Context& context, const std::function<void(Index)>& work) {
  context.in_order().for_chunks(rows, kRowsPerCheck, [&](Range chunk) {
    for (Index row = chunk.start; row < chunk.stop; ++row) work(row);
  });
}

Tensor read_png_file(const std::filesystem::path& path, const Context& context) {
  ReadLog log(context);
  FileSource start(path);
  FileSource source(path);
  if (!is_animated_png(start)) return read_png(source, context);
  if (!log.follows("animation", "first")) return read_animated_png(source, context);
  log.set_aside("the other frames");
  return with_report(read_png(source, context), log.report);
}

}  // namespace

Tensor read_png(ByteSource& source, const Context& context) {
  const PngReader reader;
  png_structp png = reader.png;
  png_set_read_fn(png, &source, [](png_structp p, png_bytep out, std::size_t count) {
    static_cast<ByteSource*>(png_get_io_ptr(p))->read(out, static_cast<Index>(count));
  });
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info(png, reader.info);

  const Index height = png_get_image_height(png, reader.info);
  const Index width = png_get_image_width(png, reader.info);
  const int depth = png_get_bit_depth(png, reader.info);
  Index channels = png_get_channels(png, reader.info);
  if (static_cast<double>(height) * static_cast<double>(width * channels * depth) / 8 >
      static_cast<double>(kMostDeflated * source.remaining())) {
    fail("the file is cut short: it is too small for {}×{} pixels", width, height);
  }
  const bool has_palette = png_get_color_type(png, reader.info) == PNG_COLOR_TYPE_PALETTE;
  if (has_palette) {
    png_set_palette_to_rgb(png);
    channels = png_get_valid(png, reader.info, PNG_INFO_tRNS) != 0 ? 4 : 3;
  }
  TensorBuilder image({.dtype = depth == 16 ? DType::uint16 : DType::uint8,
                       .shape = Shape({1, height, width, channels}),
                       .axes = ImageAxes::image_file,
                       .white = depth < 8 && !has_palette ? (1 << depth) - 1 : 0},
                      "its size");
  png_set_packing(png);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, reader.info);
  for_rows_in_order(passes * height, context, [&](Index row) {
    png_read_row(png, reinterpret_cast<png_bytep>(image.bytes(row % height * width * channels)), nullptr);
  });
  png_read_end(png, reader.info);
  png_uint_32 exif_bytes = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(png, reader.info, &exif_bytes, &exif);
  const int orientation = exif_orientation({reinterpret_cast<const char*>(exif), exif_bytes});
  ReadReport report;
  if (!has_palette && png_get_valid(png, reader.info, PNG_INFO_tRNS) != 0)
    report.set_aside = {"the colour that is to be transparent"};
  if (depth <= 8 && channels >= 3 && orientation == 1) report.python = PythonReader::pillow;
  return with_report(turned_upright(image.finish(), orientation, context), report);
}

void write_png(const Tensor& image, AtomicFile& file, const Context& context) {
  constexpr std::array kColourTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                       PNG_COLOR_TYPE_RGBA};
  const Dims& dims = image.dims();
  if (std::max(dims[0], dims[1]) > PNG_UINT_31_MAX)
    fail("{}×{} pixels are more than a PNG can hold", dims[1], dims[0]);
  const PngWriter writer;
  png_structp png = writer.png;
  png_set_write_fn(
      png, &file,
      [](png_structp p, png_bytep data, std::size_t count) {
        static_cast<AtomicFile*>(png_get_io_ptr(p))->write(data, static_cast<Index>(count));
      },
      [](png_structp) {});
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_IHDR(png, writer.info, dims[1], dims[0], 8 * size_of(image.dtype()), kColourTypes.at(dims[2] - 1),
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // After the filters this is four times as fast on a photo as the default, for a file 4% larger.
  png_set_compression_strategy(png, Z_RLE);
  png_write_info(png, writer.info);
  png_set_swap(png);
  for_rows_in_order(dims[0], context, [&](Index row) {
    png_write_row(png, reinterpret_cast<png_const_bytep>(image.bytes(row * dims[1] * dims[2])));
  });
  png_write_end(png, nullptr);
}

Format png_format() {
  return {"PNG", [](std::string_view head) { return head.starts_with("\x89PNG"); },
          single_entry(read_png_file), true};
}

}  // namespace fovea
