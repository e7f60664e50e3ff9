#include "core/io/tiff_shape.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "core/base/text.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

constexpr std::string_view kShapeKey = "Fovea shape=";
constexpr std::string_view kOrderKey = " order=";

Dims integers_in(std::string_view list) {
  Dims values;
  for (const std::string_view entry : list_entries(list)) values.push_back(parse_integer(entry).value_or(-1));
  return values;
}

}  // namespace

std::optional<TiffShape> TiffShape::parse(std::string_view description) {
  const std::size_t order_at = description.find(kOrderKey);
  if (!description.starts_with(kShapeKey) || order_at == std::string_view::npos) return std::nullopt;
  const TiffShape shape{integers_in(description.substr(kShapeKey.size(), order_at - kShapeKey.size())),
                        integers_in(description.substr(order_at + kOrderKey.size()))};
  if (shape.dims.size() > kMaxRank) return std::nullopt;
  Dims axes(shape.dims.size());
  std::iota(axes.begin(), axes.end(), 0);
  double count = 1;
  for (const Index dim : shape.dims) count *= dim > 0 ? static_cast<double>(dim) : INFINITY;
  return count < 0x1p60 && std::ranges::is_permutation(shape.order, axes) ? std::optional(shape)
                                                                          : std::nullopt;
}

std::string TiffShape::text() const {
  return fmt::format("{}{}{}{}", kShapeKey, fmt::join(dims, ","), kOrderKey, fmt::join(order, ","));
}

bool TiffShape::is_shown_by(const Dims& pages) const {
  Dims long_axes = order;
  std::erase_if(long_axes, [this](Index axis) { return dims[axis] == 1; });
  return std::ranges::is_sorted(long_axes) && without_unit_axes(dims) == without_unit_axes(pages);
}

Tensor TiffShape::restored(const Tensor& pages, const Context& context) const {
  Dims stored(dims.size());
  Dims way_back(dims.size());
  for (Index i = 0; i < std::ssize(dims); ++i) {
    stored[i] = dims[order[i]];
    way_back[order[i]] = i;
  }
  return transposed(pages.view(stored), way_back, context);
}

}  // namespace fovea
