#include "core/tensor/rearrange.h"

#include <cstring>
#include <map>
#include <numeric>
#include <optional>
#include <span>

#include "core/base/short_copy.h"
#include "core/simd/byte_shuffle.h"
#include "core/simd/line_stream.h"
#include "core/simd/stores.h"
#include "core/tensor/strided_copy.h"
#include "core/tensor/woven_copy.h"

// A map is a sum of one term an axis, so all rows of the output read the same pattern of offsets from
// different bases. The pattern is tabulated once a chunk, as runs of adjacent elements.
namespace fovea {
namespace {

constexpr Index kMostTabulated = 4096;
constexpr Index kLeastShuffled = 32 * kMostTabulated;
constexpr Index kLookaheadBytes = Index{192} << 10;
constexpr Index kMostPerChunk = Index{1} << 20;

struct RunTable {
  Dims starts;  // in bytes
  Index run_bytes;
};

// Offsets count from that of the segment's first position.
RunTable tabulate_runs(const IndexMap& map, int split_axis, Range segment, Index element_bytes) {
  Dims offsets{-map.axes[split_axis].offset(segment.start)};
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

// Where all segments start alike, two shuffles serve them: the second is for the last of a row.
using Shuffles = std::array<std::optional<simd::ByteShuffle>, 2>;

Shuffles shuffles_of(const IndexMap& map, int split_axis, Index segment_length, Index element_bytes) {
  const auto shuffle_of = [&](Index length) {
    const RunTable table = tabulate_runs(map, split_axis, {0, length}, element_bytes);
    return simd::ByteShuffle::of(table.starts, table.run_bytes);
  };
  const Index extent = map.axes[split_axis].extent;
  const Index last_length = (extent - 1) % segment_length + 1;
  const auto last = shuffle_of(last_length);
  return {last_length == std::min(extent, segment_length) ? last : shuffle_of(segment_length), last};
}

// `next` is fetched meanwhile.
void stream_runs(const std::byte* in, const RunTable& table, simd::LineStream& out, const std::byte* next) {
  const Index piece = std::min(table.run_bytes, simd::LineStream::kRoomBytes);
  const Index at_once = simd::LineStream::kRoomBytes / piece;

  for (Index first = 0; first < std::ssize(table.starts); first += at_once) {
    const auto starts =
        std::span(table.starts).subspan(first, std::min(at_once, std::ssize(table.starts) - first));
    for (Index done = 0; done < table.run_bytes; done += piece) {
      const Index bytes = std::min(piece, table.run_bytes - done);
      copy_runs(in + done, out.room(), starts, bytes);
      out.advance(bytes * std::ssize(starts), next);
      next += bytes * std::ssize(starts);
    }
  }
}

// The axes after this one fit into a table, with `inner` elements.
struct Split {
  int axis;
  Index inner;
};

Split split_of(const IndexMap& map) {
  Split split{map.rank - 1, 1};
  while (split.axis > 0 && split.inner * map.axes[split.axis].extent <= kMostTabulated)
    split.inner *= map.axes[split.axis--].extent;
  return split;
}

template <bool Scatter>
void rearrange(const Tensor& in, IndexMap map, TensorBuilder& out, const Context& context) {
  if (out.size() == 0) return;
  map.rank = std::max(map.rank, 1);
  const Split fitting = split_of(map);
  const int split_axis = fitting.axis;
  const Index inner = fitting.inner;
  const AxisRule& split = map.axes[split_axis];
  Index segment_length = kMostTabulated / inner;
  // Whole periods keep the runs of a segment equally long.
  const Index period = split.middle_radix * split.low_radix;
  if (segment_length > period) segment_length -= segment_length % period;
  const Index segments = ceil_div(split.extent, segment_length);
  const Index row_size = split.extent * inner;
  const Index element_bytes = size_of(in.dtype());
  const bool repays_shuffles = !Scatter && segment_length % period == 0 && out.size() >= kLeastShuffled;
  const Shuffles shuffles =
      repays_shuffles ? shuffles_of(map, split_axis, segment_length, element_bytes) : Shuffles();
  const bool streams = !Scatter && !shuffles[0] && !shuffles[1] &&
                       simd::stores_for(out.size() * element_bytes) == simd::Stores::streamed;
  const auto copy_items = [&](Range chunk) {
    // Segments that start alike within the period, and are equally long, share a table.
    std::map<std::pair<Index, Index>, RunTable> tables;
    std::optional<simd::LineStream> stream;
    for (Index item = chunk.start; item < chunk.stop; ++item) {
      const Index first = item % segments * segment_length;
      const Range segment = Range{first, first + segment_length}.cut_to(split.extent);
      const Index packed = item / segments * row_size + first * inner;
      const Index mapped = map.source(packed);
      if (const auto& shuffle = shuffles[segment.stop == split.extent ? 1 : 0]) {
        shuffle->run(in.bytes(mapped), out.bytes(packed));
        continue;
      }
      RunTable& table = tables[{first % period, segment.size()}];
      if (table.starts.empty()) table = tabulate_runs(map, split_axis, segment, element_bytes);
      if (streams) {
        if (!stream) stream.emplace(out.bytes(packed));
        // A block shuffle reads each stretch of its input in several passes, of which only the first would
        // use the memory. Its input and output advance together, so the next stretch is known.
        const Index next = std::min(packed + kLookaheadBytes / element_bytes, in.size());
        const bool advances = std::abs(mapped - packed) * element_bytes < kLookaheadBytes;
        stream_runs(in.bytes(mapped), table, *stream, in.bytes(advances ? next : mapped));
      } else {
        copy_runs<Scatter>(in.bytes(Scatter ? packed : mapped), out.bytes(Scatter ? mapped : packed),
                           table.starts, table.run_bytes);
      }
    }
  };
  context.for_chunks(out.size() / row_size * segments,
                     std::clamp(out.size() / 4, kMostPerChunk / 8, kMostPerChunk) /
                         std::min(row_size, segment_length * inner),
                     copy_items);
}

// Nothing if some axis is not a whole number of its periods.
std::optional<std::vector<CopyAxis>> plain_axes(const IndexMap& map) {
  std::vector<CopyAxis> axes;
  for (const AxisRule& rule : std::span(map.axes, map.rank)) {
    const Index period = rule.middle_radix * rule.low_radix;
    if (rule.extent % period != 0) return std::nullopt;
    axes.insert(axes.end(), {{rule.extent / period, rule.high_stride},
                             {rule.middle_radix, rule.middle_stride},
                             {rule.low_radix, rule.low_stride}});
  }
  Index stride = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= axis++->extent) axis->to = stride;
  return axes;
}

// They repay their making on a block shuffle that is not small, unless it interleaves whole rows or deals out
// many channels.
bool suits_tables(const IndexMap& map, std::vector<CopyAxis> axes, Index size) {
  const auto has_period = [](const AxisRule& rule) { return rule.middle_radix * rule.low_radix > 1; };
  if (size <= kMostTabulated || std::ranges::none_of(std::span(map.axes, map.rank), has_period)) return false;
  // Each segment of a longer period needs a table of its own.
  const auto [axis, inner] = split_of(map);
  if (map.axes[axis].middle_radix * map.axes[axis].low_radix * inner > 4 * kMostTabulated) return false;
  std::erase_if(axes, [](const CopyAxis& axis) { return axis.extent == 1; });
  if (!axes.empty() && axes.back().extent >= 48 && Range{2, 5}.contains(axes.back().from)) return false;
  return axes.size() < 2 || axes[axes.size() - 2].from != 1 || axes[axes.size() - 2].extent < 16;
}

}  // namespace

void gather(const Tensor& in, const IndexMap& map, TensorBuilder& out, const Context& context) {
  if (out.size() == 0) return;
  const auto axes = plain_axes(map);
  if (axes && copy_if_woven(*axes, size_of(in.dtype()), in.bytes(map.first), out.bytes(), context)) return;
  if (axes && !suits_tables(map, *axes, out.size()))
    return copy_strided(*axes, size_of(in.dtype()), in.bytes(map.first), out.bytes(), context);
  rearrange<false>(in, map, out, context);
}

void gather_plainly(const Tensor& in, const IndexMap& map, TensorBuilder& out, const Context& context) {
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i)
      std::memcpy(out.bytes(i), in.bytes(map.source(i)), size_of(out.dtype()));
  });
}

Tensor transposed(const Tensor& tensor, const Dims& order, const Context& context) {
  Dims dims;
  Dims strides;
  for (const Index axis : order) {
    dims.push_back(tensor.dims()[axis]);
    strides.push_back(strides_of(tensor.dims())[axis]);
  }
  if (std::ranges::is_sorted(order) || tensor.size() == 0) return tensor.view(dims);
  TensorBuilder result({tensor.dtype(), Shape(dims)}, "its shape");
  gather(tensor, strided_map(dims, strides), result, context);
  return result.finish();
}

void scatter(const Tensor& in, const IndexMap& map, TensorBuilder& out, const Context& context) {
  rearrange<true>(in, map, out, context);
}

}  // namespace fovea
