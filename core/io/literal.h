#pragma once

#include <string>
#include <string_view>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

// Tensors written out as nested lists: `[[0.1, -0.2]]`.
namespace fovea {

bool looks_like_literal(std::string_view text);

/// float32. Takes nan and inf too.
Tensor parse_literal(std::string_view text);

/// float64 unless that would round an integer. The commas may be left out, as NumPy prints an array.
Tensor parse_printed_lists(std::string_view text, const Context& context = {});

std::string literal_text(const Tensor& tensor, std::string_view comma = ",");

}  // namespace fovea
