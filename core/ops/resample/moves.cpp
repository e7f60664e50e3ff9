#include "core/ops/resample/moves.h"

#include "core/offers/moves.h"
#include "core/tensor/rearrange.h"

namespace fovea {

void move_reference(const Call& call, TensorBuilder& out, const Context& context) {
  gather_plainly(call.inputs[0], call.op->offer<MovesOffer>()->source_index(call), out, context);
}

void move_cpu(const Call& call, TensorBuilder& out, const Context& context) {
  gather(call.inputs[0], call.op->offer<MovesOffer>()->source_index(call), out, context);
}

Explanation explain_move(const Call& call, const Dims& at) {
  return explain_copy(call, call.op->offer<MovesOffer>()->source_index(call).source(
                                flat_index(call.output.shape.dims(), at)));
}

}  // namespace fovea
