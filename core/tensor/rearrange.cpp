#include "core/tensor/rearrange.h"

#include <cstring>
#include <numeric>

// A map is a sum of one term an axis, so all rows of the output read the same pattern of offsets from
// different bases. The pattern is tabulated once a chunk, as runs of adjacent elements.
namespace fovea {
namespace {

constexpr Index kMostTabulated = 4096;
constexpr Index kElementsPerTable = Index{1} << 19;

struct RunTable {
  Dims starts;  // in bytes
  Index run_bytes;
};

RunTable tabulate_runs(const IndexMap& map, int split_axis, Range segment, Index element_bytes) {
  Dims offsets{0};
  for (int axis = map.rank - 1; axis >= split_axis; --axis) {
    const Range positions = axis == split_axis ? segment : Range{0, map.axes[axis].extent};
    Dims wider;
    wider.reserve(offsets.size() * positions.size());
    for (Index position = positions.start; position < positions.stop; ++position) {
      const Index base = map.axes[axis].offset(position);
      for (const Index offset : offsets) wider.push_back(base + offset);
    }
    offsets = std::move(wider);
  }
  Index run = std::ssize(offsets);
  for (Index i = 1; i < std::ssize(offsets) && run > 1; ++i) {
    if (offsets[i] != offsets[i - 1] + 1 && i % run != 0) run = std::gcd(run, i);
  }
  RunTable table{{}, run * element_bytes};
  for (Index i = 0; i < std::ssize(offsets); i += run) table.starts.push_back(offsets[i] * element_bytes);
  return table;
}

using RunCopier = void (*)(const std::byte*, std::byte*, const RunTable&);

// A size known at compile time turns the copy into a few moves; 0 stands for any other size.
template <bool Scatter, Index Bytes>
void copy_runs(const std::byte* in, std::byte* out, const RunTable& table) {
  const Index bytes = Bytes > 0 ? Bytes : table.run_bytes;
  Index packed = 0;
  for (const Index start : table.starts) {
    std::memcpy(out + (Scatter ? start : packed), in + (Scatter ? packed : start), bytes);
    packed += bytes;
  }
}

template <bool Scatter, Index... Sizes>
RunCopier copier_among(Index bytes) {
  RunCopier copier = copy_runs<Scatter, 0>;
  ((copier = bytes == Sizes ? copy_runs<Scatter, Sizes> : copier), ...);
  return copier;
}

template <bool Scatter>
void rearrange(const Tensor& in, IndexMap map, TensorBuilder& out, const Context& context) {
  if (out.size() == 0) return;
  map.rank = std::max(map.rank, 1);
  int split_axis = map.rank - 1;
  Index inner = 1;
  while (split_axis > 0 && inner * map.axes[split_axis].extent <= kMostTabulated) {
    inner *= map.axes[split_axis--].extent;
  }
  const AxisRule& split = map.axes[split_axis];
  Index segment_length = kMostTabulated / inner;
  // Whole periods keep the runs of a segment equally long.
  const Index period = split.middle_radix * split.low_radix;
  if (segment_length > period) segment_length -= segment_length % period;
  const Index segments = ceil_div(split.extent, segment_length);
  const Index row_size = split.extent * inner;
  const Index rows = out.size() / row_size;
  const Index band_rows = kElementsPerTable / std::min(row_size, kMostTabulated);
  const Index element_bytes = size_of(in.dtype());

  context.for_chunks(ceil_div(rows, band_rows) * segments, 1, [&](Range chunk) {
    const Index first = chunk.start % segments * segment_length;
    const Range segment = Range{first, first + segment_length}.cut_to(split.extent);
    const RunTable table = tabulate_runs(map, split_axis, segment, element_bytes);
    const RunCopier copy = copier_among<Scatter, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64>(table.run_bytes);
    const Index top = chunk.start / segments * band_rows;
    for (Index row = top; row < std::min(rows, top + band_rows); ++row) {
      const Index packed = row * row_size + first * inner;
      const Index mapped = map.source(row * row_size);
      copy(in.bytes(Scatter ? packed : mapped), out.bytes(Scatter ? mapped : packed), table);
    }
  });
}

}  // namespace

void gather(const Tensor& in, const IndexMap& map, TensorBuilder& out, const Context& context) {
  rearrange<false>(in, map, out, context);
}

void scatter(const Tensor& in, const IndexMap& map, TensorBuilder& out, const Context& context) {
  rearrange<true>(in, map, out, context);
}

}  // namespace fovea
