#pragma once

#include "core/io/streams.h"

namespace fovea {

/// Reads back as the very same number, although a table has no type narrower than float64.
std::string csv_cell(const Scalar& value);
/// On one line, in quotes, and never a spreadsheet's formula.
std::string csv_text_cell(std::string text);

/// Writes a tensor of up to two axes, so that it has only one reading.
void write_csv(const Tensor& table, AtomicFile& file, const Context& context);

}  // namespace fovea
