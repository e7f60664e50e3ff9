#include "core/op/overflow.h"

#include <atomic>
#include <cfenv>
#include <cmath>
#include <cstring>

#include "core/tensor/values.h"

namespace fovea {
namespace {

void for_each_not_finite(const TensorBuilder& out, const Context& context,
                         const std::function<void(Index)>& visit) {
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    const std::vector<double> values = read_operands(out.so_far(), {chunk.start, chunk.size()});
    for (Index i = 0; i < chunk.size(); ++i) {
      if (!std::isfinite(values[i])) visit(chunk.start + i);
    }
  });
}

}  // namespace

Kernel with_overflow_mended(Kernel fast) {
  return [fast = std::move(fast)](const Call& call, TensorBuilder& out, const Context& context) {
    if (std::fetestexcept(FE_OVERFLOW) != 0) std::feclearexcept(FE_OVERFLOW);
    fast(call, out, context);
    // An idle lane may raise the flag too, so it decides only whether to look.
    if (std::fetestexcept(FE_OVERFLOW) == 0) return;
    std::atomic<bool> has_any = false;
    for_each_not_finite(out, context, [&](Index) { has_any = true; });
    if (!has_any) return;
    TensorBuilder plain(call.output, size_culprit(*call.op));
    call.op->reference(call, plain, context);
    for_each_not_finite(out, context, [&](Index flat) {
      std::memcpy(out.bytes(flat), plain.bytes(flat), size_of(out.dtype()));
    });
  };
}

}  // namespace fovea
