#include "core/io/tiff_page.h"

#include <cstring>

#include "core/base/error.h"
#include "core/base/memory.h"

namespace fovea {
namespace {

// Copies `count` samples of one decoded row to every `step`th element from `to` on.
void unpack_tiff_row(const std::uint8_t* row, Index count, int bits, std::byte* to, Index step) {
  const Index bytes = ceil_div(bits, 8);
  if (bits % 8 == 0 && step == 1) return void(std::memcpy(to, row, count * bytes));
  for (Index i = 0; i < count; ++i) {
    std::uint16_t value = 0;
    for (Index bit = i * bits; bits % 8 != 0 && bit < (i + 1) * bits; ++bit)
      value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    std::memcpy(to + i * step * bytes, bits % 8 == 0 ? static_cast<const void*>(row + i * bytes) : &value,
                bytes);
  }
}

}  // namespace

TiffPage::TiffPage(TIFF* tiff)
    : height(tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH)),
      width(tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH)),
      samples(tiff_field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL)),
      bits(tiff_field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE)),
      sample_format(tiff_field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT)),
      photometric(tiff_field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
      orientation(tiff_field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION)) {}

Spec TiffPage::stored_spec(Index pages) const {
  const char* kind =
      sample_format == SAMPLEFORMAT_IEEEFP ? "float" : (sample_format == SAMPLEFORMAT_INT ? "int" : "uint");
  const bool widened = sample_format == SAMPLEFORMAT_UINT && bits >= 1 && bits < 16;
  const std::optional<DType> dtype =
      dtype_named(fmt::format("{}{}", kind, widened ? ceil_div(bits, 8) * 8 : bits));
  if (sample_format > SAMPLEFORMAT_VOID)
    fail("it holds complex numbers; only integers and floats can be read");
  if (!dtype) fail("it has {} samples of {} bits, which cannot be read", kind, bits);
  return {.dtype = *dtype,
          .shape = Shape({pages, height, width, samples}),
          .axes = ImageAxes::image_file,
          .white = bits % 8 != 0 ? (1 << bits) - 1 : 0};
}

// A strip is a tile as wide as the image.
void read_tiff_samples(const TiffFile& file, const TiffPage& page, std::byte* out, const Context& context) {
  TIFF* tiff = file.get();
  if (page.photometric == PHOTOMETRIC_YCBCR) {
    if (tiff_field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_JPEG)
      fail("YCbCr can be read only where it is JPEG-compressed");
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  if (tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGEDEPTH) > 1)
    fail("its pages are volumes; save one page a slice");
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const Index tile_width = tiled ? tiff_field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : page.width;
  const Index tile_height =
      tiled ? tiff_field<std::uint32_t>(tiff, TIFFTAG_TILELENGTH)
            : std::min<Index>(page.height, tiff_field<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP));
  const Index planes =
      tiff_field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page.samples : 1;
  file.require(tile_width > 0 && tile_height > 0 && planes > 0);
  const Index row_bytes = ceil_div(tile_width * (page.samples / planes) * page.bits, 8);
  require_memory(static_cast<double>(row_bytes) * static_cast<double>(tile_height), "its size",
                 "one strip or tile");
  const std::shared_ptr<std::byte> decoded = allocate(row_bytes * tile_height);

  const Index across = ceil_div(page.width, tile_width);
  const Index down = ceil_div(page.height, tile_height);
  context.in_order().for_chunks(planes * down * across, 1, [&](Range chunk) {
    const Index tile = chunk.start;
    const Index top = tile / across % down * tile_height;
    const Index left = tile % across * tile_width;
    const Index rows = std::min(tile_height, page.height - top);
    const Index wanted = row_bytes * (tiled ? tile_height : rows);
    file.require_sound(
        (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, tile, decoded.get(), wanted) == wanted);
    for (Index y = 0; y < rows; ++y) {
      const Index first = ((top + y) * page.width + left) * page.samples + tile / across / down;
      unpack_tiff_row(reinterpret_cast<const std::uint8_t*>(decoded.get()) + y * row_bytes,
                      std::min(tile_width, page.width - left) * page.samples / planes, page.bits,
                      out + first * ceil_div(page.bits, 8), planes);
    }
  });
}

}  // namespace fovea
