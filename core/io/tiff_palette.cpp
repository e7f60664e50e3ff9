#include "core/io/tiff_palette.h"

#include "core/base/error.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// Some writers store 8-bit entries where 16 belong.
bool is_wide_entry(std::uint16_t entry) { return entry > 255; }

}  // namespace

Spec looked_up_spec(const Spec& indices, bool has_fine_colours) {
  Dims dims = indices.shape.dims();
  dims[3] += 2;
  const bool is_wide = indices.dtype == DType::uint16 && (has_fine_colours || dims[3] > 3);
  return {is_wide ? DType::uint16 : DType::uint8, Shape(dims), ImageAxes::image_file};
}

TiffPalette::TiffPalette(const TiffFile& file, const TiffPage& page) : bits_(page.bits) {
  if (bits_ > 16 || page.sample_format != SAMPLEFORMAT_UINT)
    fail("a palette needs unsigned indices of up to 16 bits");
  file.require(TIFFGetField(file.get(), TIFFTAG_COLORMAP, entries_.data(), &entries_[1], &entries_[2]) == 1);
}

bool TiffPalette::any_entry(bool (*holds)(std::uint16_t)) const {
  return std::ranges::any_of(
      entries_, [&](const std::uint16_t* first) { return std::any_of(first, first + (1 << bits_), holds); });
}

bool TiffPalette::has_fine_colours() const {
  return any_entry(is_wide_entry) &&
         any_entry([](std::uint16_t entry) { return entry % 256 != 0 && entry % 257 != 0; });
}

void TiffPalette::look_up(const Tensor& indices, TensorBuilder& batch, Index image) const {
  const bool is_wide = batch.dtype() == DType::uint16;
  const double unit = any_entry(is_wide_entry) ? (is_wide ? 1 : 1.0 / 256) : (is_wide ? 257 : 1);
  const Index height = indices.dims()[1];
  const Index width = indices.dims()[2];
  const Index samples = indices.dims()[3];
  const double extra_unit = (is_wide ? 65535.0 : 255.0) / ((1 << bits_) - 1);
  std::vector<double> stored(width * samples);
  std::vector<double> colours(width * (samples + 2));
  for (Index y = 0; y < height; ++y) {
    read_values(indices, {y * std::ssize(stored), std::ssize(stored)}, stored.data());
    double* out = colours.data();
    for (Index x = 0; x < width; ++x) {
      for (const std::uint16_t* channel : entries_)
        *out++ = static_cast<int>(channel[static_cast<int>(stored[x * samples])] * unit);
      for (Index extra = 1; extra < samples; ++extra) *out++ = stored[x * samples + extra] * extra_unit;
    }
    write_values(batch, {(image * height + y) * std::ssize(colours), std::ssize(colours)}, colours.data());
  }
}

}  // namespace fovea
