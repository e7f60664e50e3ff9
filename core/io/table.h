#pragma once

#include "core/base/text.h"
#include "core/io/streams.h"

namespace fovea {

/// CSV, TSV or numbers between spaces, as float64 `[rows, columns]`. Errors name the line.
Tensor parse_table(std::string_view text, const Context& context = {});

/// A table, or nested lists as Python, NumPy and PyTorch print them. float64.
Tensor parse_pasted_text(std::string_view text, const Context& context = {});

/// Writes a tensor of up to two axes, with digits enough to read each value back.
void write_csv(const Tensor& table, AtomicFile& file, const Context& context);

}  // namespace fovea
