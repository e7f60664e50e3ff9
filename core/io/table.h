#pragma once

#include "core/base/text.h"
#include "core/io/streams.h"

namespace fovea {

/// CSV, TSV or numbers between spaces, as `[rows, columns]`: float64, unless that would round an integer.
/// Errors name the line. Throws Doubt where there are two readings and the context settles neither.
Tensor parse_table(std::string_view text, const Context& context = {});

/// A table, or nested lists as Python, NumPy and PyTorch print them.
Tensor parse_pasted_text(std::string_view text, const Context& context = {});

}  // namespace fovea
