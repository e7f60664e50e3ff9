#include "core/identify/planes.h"

#include <cmath>

#include "core/base/memory.h"

namespace fovea {

Planes::Planes(const Tensor& tensor, Index rows, Index columns, Index planes, Strides strides,
               const Context& context)
    : height(rows), width(columns), channels(planes) {
  // With the sums that registration keeps.
  require_memory(static_cast<double>(rows * columns) * static_cast<double>(4 * planes + 8), "input",
                 "the search");
  values.resize(rows * columns * planes);
  context.for_chunks(planes * rows, items_per_chunk(columns), [&](Range lines) {
    for (Index line = lines.start; line < lines.stop; ++line) {
      const std::span row(&values[line * columns], columns);
      read_values(tensor,
                  {strides.first + line / rows * strides.channel + line % rows * strides.down, columns,
                   strides.across},
                  row.data());
      for (float& value : row) value = std::isfinite(value) ? value : 0;
    }
  });
}

}  // namespace fovea
