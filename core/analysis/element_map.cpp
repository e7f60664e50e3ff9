#include "core/analysis/element_map.h"

#include <atomic>
#include <numeric>

#include "core/offers/moves.h"
#include "core/render/frame.h"
#include "core/tensor/rearrange.h"

namespace fovea {
namespace {

template <class Position>
ElementMap map_with(const Signature& signature, const Context& context) {
  const auto builder_like = [](Spec spec, DType dtype) {
    spec.dtype = dtype;
    if (spec.axes == ImageAxes::image_file) spec.axes = ImageAxes::channels_last;
    return TensorBuilder(spec, "the element map");
  };
  TensorBuilder positions = builder_like(signature.spec(0), dtype_of<Position>());
  TensorBuilder sources = builder_like(signature.output, dtype_of<Position>());
  TensorBuilder input_marks = builder_like(signature.spec(0), DType::uint8);
  TensorBuilder output_marks = builder_like(signature.output, DType::uint8);
  auto* in = input_marks.data<Mark>();
  auto* out = output_marks.data<Mark>();
  context.for_chunks(positions.size(), kChunkElements, [&](Range chunk) {
    std::iota(positions.data<Position>() + chunk.start, positions.data<Position>() + chunk.stop, chunk.start);
    std::fill(in + chunk.start, in + chunk.stop, Mark::dropped);
  });
  ElementMap map{.input = positions.finish(), .dropped = input_marks.size()};
  gather(map.input, signature.op->offer<MovesOffer>()->source_index(signature), sources, context);
  const Position* source = sources.data<Position>();

  context.in_order().for_chunks(sources.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) {
      Mark& mark = in[source[i]];
      map.dropped -= mark == Mark::dropped ? 1 : 0;
      map.repeated += mark == Mark::none ? 1 : 0;
      mark = mark == Mark::dropped ? Mark::none : Mark::repeated;
    }
  });
  // Only a shape that drops something can spill.
  const MovesOffer& moves = *signature.op->offer<MovesOffer>();
  const auto spills = moves.spills && map.dropped > 0 ? moves.spills(signature) : nullptr;
  std::atomic<Index> spilled = 0;
  context.for_chunks(sources.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i)
      out[i] = spills && spills(i) ? Mark::spilled : in[source[i]];
    spilled += std::count(out + chunk.start, out + chunk.stop, Mark::spilled);
  });
  map.spilled = spilled;
  map.output = sources.finish();
  map.input_marks = input_marks.finish();
  map.output_marks = output_marks.finish();
  return map;
}

}  // namespace

ElementMap map_elements(const Signature& signature, const Context& context) {
  const bool small =
      element_count(signature.spec(0).shape.dims()) <= std::numeric_limits<std::int32_t>::max();
  return small ? map_with<std::int32_t>(signature, context) : map_with<std::int64_t>(signature, context);
}

}  // namespace fovea
