#include "core/analysis/draw_sheets.h"

#include <fmt/format.h>
#include <atomic>
#include <cmath>

#include "core/offers/density.h"
#include "core/op/run.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// A lone axis, and a last one that is too short to see, wrap into a square.
std::array<Index, 2> rows_and_columns(const Dims& dims) {
  const Index count = element_count(dims);
  const Index last = dims.empty() ? 1 : dims.back();
  const Index rows = count / last;
  if (std::max(rows, last) <= 16 * std::min(rows, last) || count <= 16) return {rows, last};
  const auto columns = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(std::sqrt(count))));
  return {ceil_div(count, columns), columns};
}

Tensor draw_varied(const Call& call, const Variation& variation, const Context& context) {
  return run(make_call(*call.op, {}, variation.arguments), context.unreported());
}

Index mark_changes(const Tensor& own, const Tensor& other, float* marks, const Context& context) {
  // The same number in another type differs by that type's rounding.
  const double reach = std::min(size_of(own.dtype()), size_of(other.dtype())) == 2 ? 1e-3 : 1e-5;
  const Index length = own.rank() == 0 ? 1 : own.dims().back();
  const Index pitch = other.rank() < 2 ? 0 : other.dims().back();
  std::atomic<Index> changed = 0;
  context.unreported().for_chunks(own.size(), kChunkElements, [&](Range chunk) {
    std::vector<double> before(chunk.size());
    std::vector<double> after(chunk.size());
    read_values(own, {chunk.start, chunk.size()}, before.data());
    for (Index i = chunk.start; i < chunk.stop; i += length - i % length)
      read_values(other, {i / length * pitch + i % length, std::min(length - i % length, chunk.stop - i)},
                  &after[i - chunk.start]);
    for (Index i = 0; i < chunk.size(); ++i)
      marks[chunk.start + i] =
          std::abs(after[i] - before[i]) > reach * std::max(1.0, std::abs(before[i])) ? 1 : 0;
    changed += std::count(marks + chunk.start, marks + chunk.stop, 1);
  });
  return changed;
}

}  // namespace

DrawSheet draws_in_every_framework(const Call& call, const Context& context) {
  constexpr Index kLongestSide = 128;
  const auto [rows, columns] = rows_and_columns(call.output.shape.dims());
  const Index height = std::min(rows, kLongestSide);
  const Index width = std::min(columns, kLongestSide);
  const Density density = call.op->offer<DensityOffer>()->density(call);
  DrawSheet sheet{.variations = call.op->offer<GeneratorsOffer>()->frameworks(call)};
  std::vector<float> tiles(sheet.variations.size() * height * width);
  for (Index tile = 0; const Variation& variation : sheet.variations) {
    const Tensor drawn = draw_varied(call, variation, context);
    for (Index y = 0; y < height; ++y)
      read_values(drawn, {y * columns, std::min(width, drawn.size() - y * columns)},
                  &tiles[(tile * height + y) * width]);
    sheet.labels.push_back(variation.label);
    sheet.histograms.push_back(
        histogram_of(drawn, density.lo, density.hi, drawn.size() < 2000 ? 16 : 40, context.unreported()));
    context.report(static_cast<double>(++tile) / static_cast<double>(sheet.variations.size()));
  }
  sheet.tiles = Tensor::from({std::ssize(sheet.variations), height, width}, tiles);
  return sheet;
}

DrawSheet what_changes_the_draws(const Call& call, const Context& context) {
  const Tensor own = run(call, context.unreported());
  const auto [rows, columns] = rows_and_columns(own.dims());
  DrawSheet sheet{.variations = call.op->offer<GeneratorsOffer>()->changes(call)};
  TensorBuilder tiles({DType::float32, Shape({std::ssize(sheet.variations), rows, columns})}, "shape");
  for (Index tile = 0; const Variation& variation : sheet.variations) {
    float* marks = tiles.data<float>() + tile * rows * columns;
    const Index changed = mark_changes(own, draw_varied(call, variation, context), marks, context);
    std::fill(marks + own.size(), marks + rows * columns, 0.0F);
    // A few of many numbers agree by chance.
    const bool all_change = own.size() - changed <= own.size() / 100;
    sheet.labels.push_back(
        variation.label + ": " +
        (changed == 0 ? "all stay"
                      : (all_change ? "all change" : fmt::format("{} of {} change", changed, own.size()))));
    context.report(static_cast<double>(++tile) / static_cast<double>(sheet.variations.size()));
  }
  sheet.tiles = tiles.finish();
  return sheet;
}

}  // namespace fovea
