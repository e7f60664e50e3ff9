#include <tiffio.h>

#include <cstring>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/format.h"
#include "core/io/orientation.h"
#include "core/io/stored_array.h"
#include "core/io/tiff_file.h"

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

  Spec stored_spec(Index pages) const {
    return {.dtype = dtype(),
            .shape = Shape({pages, height, width, has_palette() ? 3 : samples}),
            .axes = ImageAxes::image_file,
            .white = bits % 8 != 0 && !has_palette() ? (1 << bits) - 1 : 0};
  }

  Spec upright_spec(Index pages) const {
    Spec spec = stored_spec(pages);
    if (swaps_sides(orientation)) spec.shape = Shape({pages, width, height, spec.shape[3]});
    return spec;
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
void look_up_palette(const TiffFile& file, const TiffPage& page, std::byte* image) {
  std::array<std::uint16_t*, 3> palette{};
  file.require(TIFFGetField(file.get(), TIFFTAG_COLORMAP, palette.data(), &palette[1], &palette[2]) == 1);
  // Some writers store 8-bit entries where 16 belong.
  const auto is_wide = [&](const std::uint16_t* entries) {
    return *std::max_element(entries, entries + (1 << page.bits)) > 255;
  };
  const int shift = std::ranges::any_of(palette, is_wide) ? 8 : 0;
  for (Index i = 3 * page.height * page.width - 1; i >= 0; --i)
    image[i] = static_cast<std::byte>(palette[i % 3][static_cast<std::size_t>(image[i / 3])] >> shift);
}

// A stack too large for a directory a page has only the first, and the other planes follow that one's
// samples.
Index planes_behind_one_page(TIFF* tiff) {
  const char* text = "";
  TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
  const std::string_view description = text;
  if (description.find(R"("truncated": true)") != std::string_view::npos)
    fail("it was saved with truncate=True, which hides all pages but the first");
  constexpr std::string_view kKey = "\nimages=";
  const std::size_t at = description.find(kKey);
  if (!description.starts_with("ImageJ=") || at == std::string_view::npos) return 1;
  const std::string_view rest = description.substr(at + kKey.size());
  return parse_integer(rest.substr(0, rest.find('\n'))).value_or(1);
}

Entry imagej_stack(const std::filesystem::path& path, TIFF* tiff, Index planes) {
  const TiffPage page(tiff);
  if (tiff_field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_NONE || page.bits % 8 != 0)
    fail("it is cut short: it has 1 of the {} pages that it names", planes);
  const StoredArray array{.dtype = page.dtype(),
                          .dims = {planes, page.height, page.width, page.samples},
                          .big_endian = TIFFIsBigEndian(tiff) != 0,
                          .axes = ImageAxes::image_file};
  return {"", [=, start = std::min<std::uint64_t>(TIFFGetStrileOffset(tiff, 0), kMaxIndex)](
                  const Context& context) {
            FileSource source(path);
            source.skip(static_cast<Index>(start));
            return read_stored_array(source, array, context);
          }};
}

Tensor read_tiff_pages(const std::filesystem::path& path, const TiffPage& page,
                       const std::vector<std::uint64_t>& places, const Context& context) {
  const Index channels = page.has_palette() ? 3 : page.samples;
  TensorBuilder stored(page.stored_spec(std::ssize(places)), "its size");
  const TiffFile file(path);
  file.require(stored.size() > 0);
  for (Index i = 0; i < std::ssize(places); ++i) {
    file.require(TIFFSetSubDirectory(file.get(), places[i]) == 1 && TiffPage(file.get()) == page);
    std::byte* image = stored.bytes(i * page.height * page.width * channels);
    read_tiff_samples(file, page, image, context);
    if (page.has_palette()) look_up_palette(file, page, image);
  }
  return turned_upright(stored.finish(), page.orientation, context);
}

// Neighbouring pages that are alike make one batch.
std::vector<Entry> tiff_entries(const std::filesystem::path& path) {
  const TiffFile file(path);
  if (const Index planes = TIFFLastDirectory(file.get()) != 0 ? planes_behind_one_page(file.get()) : 1;
      planes > 1)
    return {imagej_stack(path, file.get(), planes)};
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
