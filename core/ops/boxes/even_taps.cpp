#include "core/ops/boxes/even_taps.h"

#include <algorithm>

namespace fovea {

template <class Lane>
EvenTaps<Lane>::EvenTaps(const AxisTaps& axis, Index first_bin, Index stride)
    : count(std::max(2, static_cast<int>(axis.widest()))),
      bins{first_bin, first_bin + axis.outputs()},
      sources(count * bins.size()),
      weights(sources.size()),
      are_neighbours(count == 2 && axis.inputs > 1) {
  for (Index bin = bins.start; bin < bins.stop; ++bin) {
    const std::span<const Tap> taps = axis.of(bin - first_bin);
    const Index first = taps.empty() ? 0 : std::max<Index>(0, std::min(taps[0].source, axis.inputs - 2));
    are_neighbours &= taps.empty() || taps.back().source <= first + 1;
    for (int i = 0; i < count; ++i)
      sources[place(i, bin)] = static_cast<std::int32_t>(std::min(first + i, axis.inputs - 1) * stride);
    for (int i = !taps.empty() && taps[0].source > first ? 1 : 0; const Tap& tap : taps) {
      sources[place(i, bin)] = static_cast<std::int32_t>(tap.source * stride);
      weights[place(i++, bin)] = static_cast<Lane>(tap.weight);
    }
  }
}

template <class Lane>
void EvenBox<Lane>::sum_rows(Range rows, typename PatchSums<Lane>::Writer& writer) const {
  const Index width = across.bins.size();
  for (Index start = rows.start * width; start < rows.stop * width; start += PatchTaps<Lane>::kMostPixels) {
    PatchTaps<Lane>& taps = writer.room();
    taps.image = image;
    taps.patch = box;
    taps.pixels = Range{start, start + taps.kMostPixels}.cut_to(rows.stop * width);
    taps.down.taps = down.count;
    taps.across.taps = across.count;
    taps.down.are_neighbours = down.are_neighbours;
    taps.across.are_neighbours = across.are_neighbours;
    taps.are_square = down.are_neighbours && across.are_neighbours;
    for_row_parts(taps.pixels, width, [&](Index first, Index y, Index x, Index count) {
      for (int i = 0; i < down.count; ++i) {
        std::fill_n(&taps.down.sources[i][first], count, down.sources[down.place(i, y)]);
        std::fill_n(&taps.down.weights[i][first], count, down.weights[down.place(i, y)]);
      }
      for (int j = 0; j < across.count; ++j) {
        std::copy_n(&across.sources[across.place(j, x)], count, &taps.across.sources[j][first]);
        std::copy_n(&across.weights[across.place(j, x)], count, &taps.across.weights[j][first]);
      }
    });
    writer.take();
  }
}

template struct EvenTaps<float>;
template struct EvenTaps<double>;
template struct EvenBox<float>;
template struct EvenBox<double>;

}  // namespace fovea
