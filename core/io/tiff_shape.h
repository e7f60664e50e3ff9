#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

// Pages cannot show every order or number of axes, so such a TIFF's description has the way back.
namespace fovea {

struct TiffShape {
  Dims dims;   ///< Of the tensor.
  Dims order;  ///< Its axes, as the pages have them.

  /// Nothing for a description that another program wrote.
  static std::optional<TiffShape> parse(std::string_view description);
  std::string text() const;

  /// Whether pages of these dimensions say as much by themselves, but for axes of length 1.
  bool is_shown_by(const Dims& pages) const;
  Tensor restored(const Tensor& pages, const Context& context) const;
};

}  // namespace fovea
