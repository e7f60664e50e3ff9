#include "core/io/tiff_writer.h"

#include <tiffio.h>

#include "core/base/error.h"
#include "core/io/tiff_file.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

void describe_tiff_page(TIFF* tiff, const Tensor& images) {
  const DType dtype = images.dtype();
  const auto channels = static_cast<int>(images.dims()[3]);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(images.dims()[1]));
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(images.dims()[2]));
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * size_of(dtype));
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
               is_floating(dtype) ? SAMPLEFORMAT_IEEEFP
                                  : (name_of(dtype)[0] == 'i' ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT));
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP,
               static_cast<std::uint32_t>(items_per_chunk(images.dims()[2] * channels)));
  const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  if (channels % 2 == 0) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
}

}  // namespace

void write_tiff(const Tensor& images, const std::optional<TiffShape>& shape, AtomicFile& file,
                const Context& context) {
  constexpr Index kBytesAPage = 512;
  const Dims& dims = images.dims();
  if (std::max(dims[1], dims[2]) > std::numeric_limits<std::int32_t>::max())
    refuse(file.name(), "{}×{} pixels are more than a TIFF can hold", dims[2], dims[1]);
  const bool narrow_float = is_floating(images.dtype()) && size_of(images.dtype()) == 2;
  const Tensor stored = narrow_float ? cast(images, DType::float32, context) : images;
  const TiffFile tiff(file, stored.byte_size() + dims[0] * kBytesAPage > Index{15} << 28);
  if (shape && !shape->is_shown_by(dims))
    TIFFSetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, shape->text().c_str());
  const Index row = dims[2] * dims[3];
  const Index strip_rows = items_per_chunk(row);
  const Index strips = ceil_div(dims[1], strip_rows);
  context.in_order().for_chunks(dims[0] * strips, 1, [&](Range chunk) {
    const Index strip = chunk.start % strips;
    if (strip == 0) describe_tiff_page(tiff.get(), stored);
    const Index bytes = std::min(strip_rows, dims[1] - strip * strip_rows) * row * size_of(stored.dtype());
    const std::byte* values = stored.bytes((chunk.start / strips * dims[1] + strip * strip_rows) * row);
    // A raw strip is written as it is, although the function's type allows changing it.
    tiff.require_sound(TIFFWriteRawStrip(tiff.get(), strip, const_cast<std::byte*>(values), bytes) == bytes);
    if (strip + 1 == strips) tiff.require_sound(TIFFWriteDirectory(tiff.get()) == 1);
  });
}

}  // namespace fovea
