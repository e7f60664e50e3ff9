#include "core/render/sheet.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "core/render/arrangement.h"
#include "core/render/colours.h"
#include "core/tensor/rearrange.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

Arrangement sheet_arrangement(const Spec& spec) {
  Arrangement arrangement = guess_arrangement(spec);
  if (spec.shape.rank() == 1) arrangement.roles = {AxisRole::columns};
  if (spec.shape.rank() == 2) arrangement.roles = {AxisRole::rows, AxisRole::columns};
  // Grey with alpha that came from an image op goes back out as it came in.
  if (spec.axes == ImageAxes::channels_last && spec.shape.dims().back() == 2 && !is_floating(spec.dtype))
    arrangement.roles.back() = AxisRole::channels;
  return arrangement;
}

constexpr std::array kImageRoles = {AxisRole::rows, AxisRole::columns, AxisRole::channels};

double white_of(DType dtype) { return dtype == DType::uint16 ? 65535 : 255; }

}  // namespace

Dims image_stack_order(const Spec& spec) {
  const Arrangement arrangement = sheet_arrangement(spec);
  Dims order;
  for (int axis = 0; axis < spec.shape.rank(); ++axis) {
    if (std::ranges::count(kImageRoles, arrangement.roles[axis]) == 0) order.push_back(axis);
  }
  for (const AxisRole role : kImageRoles) {
    if (const int axis = arrangement.axis_with(role); axis >= 0) order.push_back(axis);
  }
  return order;
}

Tensor image_stack(const Tensor& tensor, const Context& context) {
  const Arrangement arrangement = sheet_arrangement(tensor.spec());
  Dims dims = {tensor.size()};
  for (const AxisRole role : kImageRoles) {
    const int axis = arrangement.axis_with(role);
    dims.push_back(axis < 0 ? 1 : tensor.dims()[axis]);
    dims[0] /= dims.back();
  }
  return transposed(tensor, image_stack_order(tensor.spec()), context).view(dims);
}

std::string PixelMapping::text() const {
  if (!range) return "Each value is written unchanged.";
  return fmt::format(
      "{:.9g} becomes 0 and {:.9g} becomes {}, linearly and rounded. Values beyond them are clipped, and NaN "
      "is 0.",
      range->first, range->second, white_of(dtype));
}

PixelMapping pixel_mapping(const Tensor& tensor, std::optional<std::pair<double, double>> range, int bits,
                           const Context& context) {
  const DType dtype =
      bits == 16 || (bits == 0 && tensor.dtype() == DType::uint16) ? DType::uint16 : DType::uint8;
  if (range || tensor.dtype() == dtype || tensor.dtype() == DType::uint8) return {dtype, range};
  const Statistics statistics = statistics_of(tensor, context);
  const Colouring constant = fitted_colouring(tensor.spec(), statistics, 1);
  return {dtype, statistics.lo < statistics.hi ? std::pair(statistics.lo, statistics.hi)
                                               : std::pair(constant.lo, constant.hi)};
}

Tensor make_sheet(const Tensor& stack, const PixelMapping& mapping, const Context& context) {
  const Index images = stack.dims()[0];
  const Index height = stack.dims()[1];
  const Index width = stack.dims()[2];
  const Index channels = stack.dims()[3];
  const auto across = static_cast<Index>(std::ceil(std::sqrt(images)));
  const Index sheet_width = across * (width + kSheetGap) - kSheetGap;
  TensorBuilder sheet({mapping.dtype, Shape({ceil_div(images, across) * (height + kSheetGap) - kSheetGap,
                                             sheet_width, channels})},
                      "the sheet");
  std::memset(sheet.bytes(), 0, sheet.size() * size_of(mapping.dtype));
  const auto& range = mapping.range;
  const double white = white_of(mapping.dtype);
  context.for_chunks(images * height, items_per_chunk(width * channels), [&](Range rows) {
    std::vector<double> values(width * channels);
    for (Index row = rows.start; row < rows.stop; ++row) {
      const Index image = row / height;
      read_values(stack, {row * std::ssize(values), std::ssize(values)}, values.data());
      for (std::size_t i = 0; range && i < values.size(); ++i)
        values[i] = (values[i] / 2 - range->first / 2) / (range->second / 2 - range->first / 2) * white;
      const Index corner = (image / across * (height + kSheetGap) + row % height) * sheet_width +
                           image % across * (width + kSheetGap);
      write_values(sheet, {corner * channels, std::ssize(values)}, values.data());
    }
  });
  return sheet.finish();
}

}  // namespace fovea
