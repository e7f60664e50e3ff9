#include "gpu/kernels/host_fill.h"

#include "core/ops/glimpse/fill.h"
#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"

namespace fovea::gpu {

HostFill host_fill(const GlimpseGeometry& geometry, const Launch& call) {
  const Context& context = call.context;
  const auto on_host = [&](int input) { return input_on_host(call.signature, call.inputs, input, context); };
  const std::vector<Window> windows = all_windows(geometry, on_host(kOffsets), context);
  const FillRanges ranges = fill_ranges(on_host(kImages), geometry, windows, context);
  if (!ranges) return {};
  const Fill fill(geometry, ranges);
  const ImageGeometry& shape = geometry.glimpses;
  std::vector<float> draws(shape.images * shape.image_size());
  context.for_chunks(
      shape.images * shape.height, items_per_chunk(shape.width * shape.channels), [&](Range rows) {
        for (Index row = rows.start; row < rows.stop; ++row) {
          const Window& window = windows[row / shape.height];
          const Window inside = window.cut_to(geometry.in);
          for (Pixel cell{row / shape.height, row % shape.height}; cell.x < shape.width; ++cell.x) {
            if (inside.contains(window.rows.start + cell.y, window.columns.start + cell.x)) continue;
            for (cell.channel = 0; cell.channel < shape.channels; ++cell.channel)
              draws[geometry.draw_index(cell)] = fill.draw(cell);
          }
        }
      });
  return {uploaded(*ranges), uploaded(draws)};
}

}  // namespace fovea::gpu
