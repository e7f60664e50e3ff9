#include <tiffio.h>

#include <cstring>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/format.h"
#include "core/io/tiff_file.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

template <class T>
T tiff_field(TIFF* tiff, std::uint32_t tag, T absent = 0) {
  T value = absent;
  return TIFFGetFieldDefaulted(tiff, tag, &value) == 1 ? value : absent;
}

// The current page's pixels, as they are stored.
struct TiffPage {
  Index height;
  Index width;
  Index samples;
  int bits;
  int sample_format;
  int photometric;
  int orientation;

  explicit TiffPage(TIFF* tiff)
      : height(tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH)),
        width(tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH)),
        samples(tiff_field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL)),
        bits(tiff_field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE)),
        sample_format(tiff_field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT)),
        photometric(tiff_field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
        orientation(tiff_field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION)) {}

  bool has_palette() const { return photometric == PHOTOMETRIC_PALETTE && bits <= 8 && samples == 1; }

  DType dtype() const {
    const char* kind =
        sample_format == SAMPLEFORMAT_IEEEFP ? "float" : (sample_format == SAMPLEFORMAT_INT ? "int" : "uint");
    const bool widened = sample_format == SAMPLEFORMAT_UINT && bits >= 1 && bits < 16;
    const std::optional<DType> dtype =
        dtype_named(fmt::format("{}{}", kind, widened ? ceil_div(bits, 8) * 8 : bits));
    if (sample_format > SAMPLEFORMAT_VOID)
      fail("it holds complex numbers; only integers and floats can be read");
    if (!dtype) fail("it has {} samples of {} bits, which cannot be read", kind, bits);
    return *dtype;
  }

  Spec upright_spec(Index pages) const {
    const bool turned = orientation >= ORIENTATION_LEFTTOP;
    return {dtype(),
            Shape({pages, turned ? width : height, turned ? height : width, has_palette() ? 3 : samples}),
            ImageAxes::image_file};
  }

  bool operator==(const TiffPage&) const = default;
};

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
    file.require((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, tile, decoded.get(), wanted) ==
                 wanted);
    for (Index y = 0; y < rows; ++y) {
      const Index first = ((top + y) * page.width + left) * page.samples + tile / across / down;
      unpack_tiff_row(reinterpret_cast<const std::uint8_t*>(decoded.get()) + y * row_bytes,
                      std::min(tile_width, page.width - left) * page.samples / planes, page.bits,
                      out + first * ceil_div(page.bits, 8), planes);
    }
  });
}

// In place, from the end, since each index grows into three samples.
void look_up_palette(const TiffFile& file, Index pixels, std::byte* image) {
  std::array<std::uint16_t*, 3> palette{};
  file.require(TIFFGetField(file.get(), TIFFTAG_COLORMAP, palette.data(), &palette[1], &palette[2]) == 1);
  for (Index i = 3 * pixels - 1; i >= 0; --i)
    image[i] = static_cast<std::byte>(palette[i % 3][static_cast<std::size_t>(image[i / 3])] >> 8);
}

Tensor turned_upright(const Tensor& stored, const TiffPage& page, const Context& context) {
  const Spec spec = page.upright_spec(stored.dims()[0]);
  Dims strides = strides_of(stored.dims());
  Index corner = 0;
  // Orientations 2 to 8 are mirrored in the stored rows, the stored columns or both; from 5 on they are
  // turned.
  for (const int axis : {1, 2}) {
    const std::string_view mirrored = axis == 1 ? "3467" : "2378";
    if (mirrored.find(static_cast<char>('0' + page.orientation)) == std::string_view::npos) continue;
    corner += (stored.dims()[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  }
  if (page.orientation >= ORIENTATION_LEFTTOP) std::swap(strides[1], strides[2]);
  TensorBuilder upright(spec, "its size");
  gather(stored.view({1}, corner), strided_map(spec.shape.dims(), strides), upright, context);
  return upright.finish();
}

Tensor read_tiff_pages(const std::filesystem::path& path, const TiffPage& page,
                       const std::vector<std::uint64_t>& places, const Context& context) {
  const Index channels = page.has_palette() ? 3 : page.samples;
  TensorBuilder stored(
      {page.dtype(), Shape({std::ssize(places), page.height, page.width, channels}), ImageAxes::image_file},
      "its size");
  const TiffFile file(path);
  file.require(stored.size() > 0);
  for (Index i = 0; i < std::ssize(places); ++i) {
    file.require(TIFFSetSubDirectory(file.get(), places[i]) == 1 && TiffPage(file.get()) == page);
    std::byte* image = stored.bytes(i * page.height * page.width * channels);
    read_tiff_samples(file, page, image, context);
    if (page.has_palette()) look_up_palette(file, page.height * page.width, image);
  }
  return page.orientation <= ORIENTATION_TOPLEFT ? stored.finish()
                                                 : turned_upright(stored.finish(), page, context);
}

// Neighbouring pages that are alike make one batch.
std::vector<Entry> tiff_entries(const std::filesystem::path& path) {
  const TiffFile file(path);
  std::vector<std::pair<TiffPage, std::vector<std::uint64_t>>> batches;
  do {
    const bool thumbnail =
        (tiff_field<std::uint32_t>(file.get(), TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    if (thumbnail) continue;
    const TiffPage page(file.get());
    if (batches.empty() || batches.back().first != page) batches.push_back({page, {}});
    batches.back().second.push_back(TIFFCurrentDirOffset(file.get()));
  } while (TIFFReadDirectory(file.get()) == 1);
  file.require(true);

  std::vector<Entry> entries;
  Index first = 0;
  for (const auto& batch : batches) {
    entries.push_back(
        {batches.size() == 1 ? "" : fmt::format("page{}", first),
         std::bind_front(read_tiff_pages, path, batch.first, batch.second),
         [page = batch.first, pages = std::ssize(batch.second)] { return page.upright_spec(pages); }});
    first += std::ssize(batch.second);
  }
  return entries;
}

}  // namespace

Format tiff_format() {
  const auto recognises = [](std::string_view head) {
    using namespace std::string_view_literals;
    return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, head.substr(0, 4)) > 0;
  };
  return {.name = "TIFF", .recognises = recognises, .open = tiff_entries, .is_image = true};
}

}  // namespace fovea
