#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/retina_levels.h"
#include "core/ops/glimpse/windows.h"
#include "core/tensor/values.h"

namespace fovea {

RetinaBlock average_block(const Tensor& input, const GlimpseGeometry& wide, const Window& window,
                          const Fill& fill, Index level, Pixel cell) {
  return average_block(
      wide, window, level, cell,
      [&](Index y, Index x) {
        return operand(input, wide.in.flat({wide.image_of(cell.image), y, x, cell.channel}));
      },
      [&](Pixel outside) { return fill.at(outside); });
}

void retina_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const ImageGeometry& shape = geometry.glimpses;
  for_retina_levels(call, context, [&](const RetinaLevel& level) {
    context.for_chunks(
        shape.images * shape.image_size(), items_per_chunk(Index{1} << (2 * level.number)), [&](Range chunk) {
          for (Index flat = chunk.start; flat < chunk.stop; ++flat) {
            Pixel cell = shape.pixel(flat);
            const RetinaBlock block = average_block(
                call.inputs[kImages], level.wide, level.windows[cell.image], level.fill, level.number, cell);
            cell.image = cell.image * geometry.scales + level.number;
            write_value(out, geometry.stacked().flat(cell), block.inside_share + block.fill_share);
          }
        });
  });
}

}  // namespace fovea
