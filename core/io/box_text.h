#pragma once

#include "core/tensor/tensor.h"

namespace fovea {

/// The boxes that a vision-language model or a detector printed, as float64 `[K,4]` with their labels and
/// scores. It takes JSON or Python records, location tokens, and lines such as `cat: [12, 30, 200, 220]`.
/// Null if the text has none.
Tensor parse_box_text(std::string_view text);

}  // namespace fovea
