#pragma once

#include "core/io/table_head.h"

namespace fovea {

/// Reads the lines under a head, and checks that the rows agree in width and in their decimal mark.
Tensor read_table_rows(const TableHead& head, ReadLog& log, TableNotes& notes, const Context& context);

}  // namespace fovea
