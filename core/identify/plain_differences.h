#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/base/text.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// One sentence if `observed` is `input` with its axes in another order, an axis reversed, a scale and shift,
/// or rounding to 16 bits, or with several of these. It is checked on every element.
std::optional<std::string> plain_difference(const Tensor& input, const Tensor& observed,
                                            const Context& context = {});

/// Says that the shapes differ, and what order of `a`'s axes gives `b`'s shape if one does; of several, the
/// one that brings the values nearest.
std::string shape_disagreement(const Tensor& a, const Tensor& b);

}  // namespace fovea
