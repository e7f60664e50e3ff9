#include "core/ops/resample/moves.h"

#include <cstring>

#include "core/offers/moves.h"
#include "core/tensor/rearrange.h"

namespace fovea {

void move_reference(const Call& call, TensorBuilder& out, const Context& context) {
  const IndexMap map = call.op->offer<MovesOffer>()->source_index(call);
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i)
      std::memcpy(out.bytes(i), call.inputs[0].bytes(map.source(i)), size_of(out.dtype()));
  });
}

void move_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  gather(call.inputs[0], call.op->offer<MovesOffer>()->source_index(call), out, context);
}

Explanation explain_move(const Call& call, const Dims& at) {
  const Tensor& input = call.inputs[0];
  const Index source =
      call.op->offer<MovesOffer>()->source_index(call).source(flat_index(call.output.shape.dims(), at));
  const Box box = Box::of_element(unflatten(input.dims(), source));
  return {.value = input.flat_at(source),
          .origin = "copied from " + call.op->inputs[0].name + box.text(),
          .sources = {{0, box}}};
}

}  // namespace fovea
