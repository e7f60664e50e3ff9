#pragma once

#include <optional>
#include <utility>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// The pixels between the images of a sheet, which are 0.
inline constexpr Index kSheetGap = 2;

/// Every image of a tensor side by side, as uint8 or uint16 `[H,W,C]`. Those two types keep their values
/// unless a range is given. Other types map `range`, or their finite range, to 0 and 255, with NaN as 0.
Tensor make_sheet(const Tensor& tensor, std::optional<std::pair<double, double>> range,
                  const Context& context = {});

}  // namespace fovea
