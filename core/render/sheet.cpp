#include "core/render/sheet.h"

#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/render/arrangement.h"
#include "core/render/colours.h"
#include "core/tensor/index_map.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

struct SheetAxes {
  AxisRule rows;
  AxisRule columns;
  AxisRule channels;
  IndexMap images;
  Index image_count = 1;
};

SheetAxes sheet_axes(const Tensor& tensor) {
  Arrangement arrangement = guess_arrangement(tensor.spec());
  if (tensor.rank() == 1) arrangement.roles = {AxisRole::columns};
  if (tensor.rank() == 2) arrangement.roles = {AxisRole::rows, AxisRole::columns};
  // Grey with alpha that came from an image op goes back out as it came in.
  if (tensor.spec().axes == ImageAxes::channels_last && tensor.dims().back() == 2 &&
      !is_floating(tensor.dtype())) {
    arrangement.roles.back() = AxisRole::channels;
  }
  const Dims strides = strides_of(tensor.dims());
  SheetAxes axes;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const AxisRule rule{tensor.dims()[axis], strides[axis]};
    switch (arrangement.roles[axis]) {
      case AxisRole::rows: axes.rows = rule; break;
      case AxisRole::columns: axes.columns = rule; break;
      case AxisRole::channels: axes.channels = rule; break;
      default: axes.images.axes[axes.images.rank++] = rule; axes.image_count *= rule.extent;
    }
  }
  return axes;
}

}  // namespace

Tensor make_sheet(const Tensor& tensor, std::optional<std::pair<double, double>> range,
                  const Context& context) {
  if (tensor.size() == 0)
    fail("an image needs at least one pixel, and {} is empty", spec_text(tensor.spec()));
  const DType dtype = tensor.dtype() == DType::uint16 ? DType::uint16 : DType::uint8;
  if (!range && tensor.dtype() != dtype) {
    const Statistics statistics = statistics_of(tensor, context);
    const Colouring constant = fitted_colouring(tensor.spec(), statistics, 1);
    range = statistics.lo < statistics.hi ? std::pair(statistics.lo, statistics.hi)
                                          : std::pair(constant.lo, constant.hi);
  }
  const SheetAxes axes = sheet_axes(tensor);
  const Index height = axes.rows.extent;
  const Index width = axes.columns.extent;
  const Index channels = axes.channels.extent;
  const auto across = static_cast<Index>(std::ceil(std::sqrt(axes.image_count)));
  const Index sheet_width = across * (width + kSheetGap) - kSheetGap;
  TensorBuilder sheet({dtype, Shape({ceil_div(axes.image_count, across) * (height + kSheetGap) - kSheetGap,
                                     sheet_width, channels})},
                      "the sheet");
  std::memset(sheet.bytes(), 0, sheet.size() * size_of(dtype));

  const double white = dtype == DType::uint16 ? 65535 : 255;
  context.for_chunks(axes.image_count * height, items_per_chunk(width * channels), [&](Range rows) {
    std::vector<double> values(width);
    for (Index item = rows.start * channels; item < rows.stop * channels; ++item) {
      const Index channel = item % channels;
      const Index y = item / channels % height;
      const Index image = item / channels / height;
      read_values(tensor,
                  {axes.images.source(image) + axes.rows.offset(y) + axes.channels.offset(channel), width,
                   axes.columns.high_stride},
                  values.data());
      for (Index x = 0; range && x < width; ++x)
        values[x] = (values[x] / 2 - range->first / 2) / (range->second / 2 - range->first / 2) * white;
      const Index corner =
          (image / across * (height + kSheetGap) + y) * sheet_width + image % across * (width + kSheetGap);
      write_values(sheet, {corner * channels + channel, width, channels}, values.data());
    }
  });
  return sheet.finish();
}

}  // namespace fovea
