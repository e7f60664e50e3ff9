#include "core/io/format.h"
#include "core/io/orientation.h"
#include "core/io/reading.h"
#include "core/io/stored_array.h"
#include "core/io/tiff_page.h"
#include "core/io/tiff_palette.h"
#include "core/io/tiff_shape.h"

namespace fovea {
namespace {

std::string_view tiff_description(TIFF* tiff) {
  const char* text = "";
  TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
  return text;
}

// A stack too large for a directory a page has only the first, and the other planes follow that one's
// samples.
Index planes_behind_one_page(TIFF* tiff) {
  const std::string_view description = tiff_description(tiff);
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
  const StoredArray array{.dtype = page.stored_spec(1).dtype,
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

// Neighbouring pages that are alike, which make one batch.
struct TiffBatch {
  TiffPage page;
  std::vector<std::uint64_t> places;
  bool has_fine_colours = false;

  Spec coloured_spec() const {
    const Spec stored = page.stored_spec(std::ssize(places));
    return page.has_palette() ? looked_up_spec(stored, has_fine_colours) : stored;
  }

  Spec upright_spec() const {
    Spec spec = coloured_spec();
    if (swaps_sides(page.orientation))
      spec.shape = Shape({spec.shape[0], page.width, page.height, spec.shape[3]});
    return spec;
  }
};

Tensor read_tiff_pages(const std::filesystem::path& path, const TiffBatch& batch, const Context& context) {
  const TiffPage& page = batch.page;
  ReadLog log(context);
  const bool looks_up =
      page.has_palette() && !(is_deep_palette(page) && log.follows("deep_palette", "indices"));
  TensorBuilder images(looks_up ? batch.coloured_spec() : page.stored_spec(std::ssize(batch.places)),
                       "its size");
  const TiffFile file(path);
  file.require(images.size() > 0);
  for (Index i = 0; i < std::ssize(batch.places); ++i) {
    file.require(TIFFSetSubDirectory(file.get(), batch.places[i]) == 1 && TiffPage(file.get()) == page);
    if (looks_up) {
      TensorBuilder indices(page.stored_spec(1), "its size");
      read_tiff_samples(file, page, indices.bytes(), context);
      TiffPalette(file, page).look_up(indices.finish(), images, i);
    } else {
      read_tiff_samples(file, page, images.bytes(i * page.height * page.width * page.samples), context);
    }
  }
  if (looks_up && batch.has_fine_colours && images.dtype() == DType::uint8)
    log.set_aside("the low 8 bits of the palette's colours");
  return with_report(turned_upright(images.finish(), page.orientation, context), log.report);
}

// The pages stay as they are if another program has changed them since.
Entry in_noted_shape(const Entry& pages, const TiffShape& shape) {
  const Spec stored = pages.spec();
  require_allocatable(stored, "its size");
  if (element_count(stored.shape.dims()) != element_count(shape.dims)) return pages;
  return {pages.name,
          [=](const Context& context) {
            const Tensor images = pages.load(context);
            if (images.size() != element_count(shape.dims)) fail("its description does not fit its pages");
            return shape.restored(images, context);
          },
          [=] {
            return Spec{stored.dtype, Shape(shape.dims)};
          }};
}

std::vector<Entry> tiff_entries(const std::filesystem::path& path) {
  const TiffFile file(path);
  if (const Index planes = TIFFLastDirectory(file.get()) != 0 ? planes_behind_one_page(file.get()) : 1;
      planes > 1)
    return {imagej_stack(path, file.get(), planes)};
  const std::optional<TiffShape> shape = TiffShape::parse(tiff_description(file.get()));
  std::vector<TiffBatch> batches;
  Index thumbnails = 0;
  Index subimages = 0;
  for (bool more = true; more;) {
    const TiffPage page(file.get());
    std::uint16_t children = 0;
    std::uint64_t* child_places = nullptr;
    if (TIFFGetField(file.get(), TIFFTAG_SUBIFD, &children, &child_places) == 1) subimages += children;
    if ((tiff_field<std::uint32_t>(file.get(), TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0) {
      ++thumbnails;
    } else {
      if (batches.empty() || batches.back().page != page) batches.push_back({page});
      batches.back().places.push_back(TIFFCurrentDirOffset(file.get()));
      batches.back().has_fine_colours |= page.has_palette() && TiffPalette(file, page).has_fine_colours();
    }
    more = TIFFLastDirectory(file.get()) == 0;
    file.require(!more || TIFFReadDirectory(file.get()) == 1);
  }
  std::vector<Entry> entries;
  Index first = 0;
  for (const TiffBatch& batch : batches) {
    entries.push_back({batches.size() == 1 ? "" : fmt::format("page{}", first),
                       std::bind_front(read_tiff_pages, path, batch),
                       [batch] { return batch.upright_spec(); }});
    first += std::ssize(batch.places);
  }
  if (shape && entries.size() == 1) entries[0] = in_noted_shape(entries[0], *shape);
  if (thumbnails > 0)
    entries.push_back({.other = fmt::format("reduced copies of its pages ({})", thumbnails)});
  if (subimages > 0)
    entries.push_back({.other = fmt::format("images attached to its pages as SubIFDs ({})", subimages)});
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
