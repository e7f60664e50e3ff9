#include "core/io/tensor_writer.h"

#include <cmath>

#include "core/base/error.h"
#include "core/io/csv_writer.h"
#include "core/io/npy.h"
#include "core/io/numbered_files.h"
#include "core/io/png.h"
#include "core/io/tiff_writer.h"
#include "core/tensor/mapped_file.h"

namespace fovea {

std::pair<double, double> parse_range(std::string_view text) {
  const auto entries = list_entries(text);
  const double lo = entries.size() == 2 ? parse_real(entries[0]).value_or(NAN) : NAN;
  const double hi = entries.size() == 2 ? parse_real(entries[1]).value_or(NAN) : NAN;
  if (!std::isfinite(lo) || !std::isfinite(hi) || lo >= hi)
    refuse("range", "got '{}'; it takes two finite numbers LO,HI with LO below HI", text);
  return {lo, hi};
}

void require_writable_format(const std::filesystem::path& path, const SaveOptions& options) {
  const std::string extension = extension_of(path);
  if (std::ranges::count(Lines{".npy", ".tif", ".tiff", ".csv", ".png"}, extension) == 0)
    refuse(path.string(), "the name must end in .npy, .tif or .csv, for exact values, or in .png");
  if (extension != ".png" && (options.range || options.bits != 0))
    refuse(options.range ? "range" : "bits", "applies only to PNG images; {} keeps the exact values",
           extension);
  if (options.bits != 0 && options.bits != 8 && options.bits != 16)
    refuse("bits", "got {}; it takes 8 or 16", options.bits);
  if (extension == ".csv" && options.numbered) refuse("numbered", "applies to images, and not to a table");
}

void save_tensor(const Tensor& tensor, const std::filesystem::path& path, const SaveOptions& options,
                 const Context& context) {
  require_writable_format(path, options);
  const std::string extension = extension_of(path);
  const bool as_images = options.numbered || (extension != ".npy" && extension != ".csv");
  if (as_images && tensor.size() == 0)
    refuse(path.string(), "an image needs at least one pixel, and {} is empty", spec_text(tensor.spec()));
  const Tensor values = as_images ? image_stack(tensor, context) : tensor;
  const PixelMapping mapping =
      extension == ".png" ? pixel_mapping(tensor, options.range, options.bits, context) : PixelMapping();
  const auto write = [&](const Tensor& part, AtomicFile& file, const Context& how) {
    if (extension == ".png") return write_png(make_sheet(part, mapping, how), file, how);
    if (extension == ".csv") return write_csv(part, file, how);
    const TiffShape shape{tensor.dims(), image_stack_order(tensor.spec())};
    if (extension != ".npy")
      return write_tiff(part, options.numbered ? std::nullopt : std::optional(shape), file, how);
    write_npy(options.numbered ? part.view({part.dims().begin() + 1, part.dims().end()}) : part, file, how);
  };

  if (!options.numbered) {
    AtomicFile file(path, context);
    write(values, file, context);
    require_intact(tensor, "the tensor");
    return file.commit();
  }
  const Dims& dims = values.dims();
  write_numbered(path, dims[0], options.replaces, context, [&](Index image, AtomicFile& file) {
    write(values.view({1, dims[1], dims[2], dims[3]}, image * (values.size() / dims[0])), file,
          context.unreported());
    require_intact(tensor, "the tensor");
  });
}

}  // namespace fovea
