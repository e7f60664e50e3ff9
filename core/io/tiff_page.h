#pragma once

#include <tiffio.h>

#include "core/base/context.h"
#include "core/io/tiff_file.h"
#include "core/tensor/tensor.h"

namespace fovea {

template <class T>
T tiff_field(TIFF* tiff, std::uint32_t tag, T absent = 0) {
  T value = absent;
  return TIFFGetFieldDefaulted(tiff, tag, &value) == 1 ? value : absent;
}

/// The current page's pixels, as they are stored.
struct TiffPage {
  Index height;
  Index width;
  Index samples;
  int bits;
  int sample_format;
  int photometric;
  int orientation;

  explicit TiffPage(TIFF* tiff);

  /// Refuses samples that cannot be read.
  Spec stored_spec(Index pages) const;
  bool has_palette() const { return photometric == PHOTOMETRIC_PALETTE; }

  bool operator==(const TiffPage&) const = default;
};

void read_tiff_samples(const TiffFile& file, const TiffPage& page, std::byte* out, const Context& context);

}  // namespace fovea
