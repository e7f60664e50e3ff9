#include <algorithm>
#include <array>
#include "core/ops/boxes/box_samples.h"
#include "gpu/kernels/device_taps.h"
#include "gpu/kernels/image_rows.h"
#include "gpu/kernels/launch.h"
#include "gpu/kernels/readers.h"
#include "gpu/kernels/scatter.h"

namespace fovea::gpu {

// One kernel tables the taps of each bin of each box. In the next, a thread takes some channels of one pixel.
namespace {

// A box has its rows' bins, and then its columns'.
struct DeviceBoxes {
  BoxRule rule;
  Elements numbers;
  Index width;
  Divisor bins{rule.out.height + rule.out.width};
  Divisor boxes_an_image{rule.out.images / std::max<Index>(rule.in.images, 1)};

  explicit DeviceBoxes(const Launch& call)
      : rule(box_rule(call.signature)),
        numbers(call.inputs[kBoxes]),
        width(call.signature.spec(kBoxes).shape.dims().back()) {}

  FOVEA_DEVICE Index image_of(Index box) const {
    return width == 5 ? static_cast<Index>(numbers.operand(box * width))
                      : boxes_an_image.divide(box).quotient;
  }

  // Visits `(offset, weight)`; bins count through all boxes.
  template <class Visit>
  FOVEA_DEVICE void for_each_tap(Index number, Visit visit) const {
    const auto [box, bin] = bins.divide(number);
    std::array<float, 4> own;
    FOVEA_UNROLL
    for (int i = 0; i < 4; ++i) own[i] = static_cast<float>(numbers.operand((box + 1) * width - 4 + i));
    const bool is_down = bin < rule.out.height;
    const Index stride = is_down ? rule.in.y_stride() : rule.in.x_stride();
    rule.axis(own, is_down)
        .for_each_tap(is_down ? bin : bin - rule.out.height,
                      [&](Index source, double weight) { visit(source * stride, weight); });
  }
};

// It waits for the device where the boxes' sizes decide.
Index most_taps_of_a_bin(const DeviceBoxes& boxes) {
  constexpr Index kFewSamples = 8;
  const Index samples = boxes.rule.roi ? boxes.rule.roi->sampling_ratio : 1;
  if (samples > 0 && samples <= kFewSamples) return 2 * samples;
  const auto held = DeviceArray<std::uint32_t>::zeros(1);
  launch_each(boxes.rule.out.images * boxes.bins.value(),
              [boxes, most = held.data()] FOVEA_LAMBDA(Index bin) {
                std::uint32_t count = 0;
                boxes.for_each_tap(bin, [&](Index, double) { ++count; });
                raise_to(most, count);
              });
  std::uint32_t most = 0;
  download(reinterpret_cast<std::byte*>(&most), held.memory.get(), sizeof most);
  return most;
}

// As many boxes as one table is allowed to hold.
template <class Offset, class Weight>
struct BoxBatch {
  DeviceBoxes boxes;
  Index first_box;
  TapTable<Offset, Weight> table;
  ChannelShares<Offset> shares;
  ImageRows<Offset> in{boxes.rule.in};
  ImageRows<Offset> out{boxes.rule.out};

  struct Work {
    PixelOf<Offset> cell;
    TapList<Offset, Weight> rows;
    TapList<Offset, Weight> columns;
    Offset image;
  };

  FOVEA_DEVICE Work work_of(Index thread) const {
    PixelOf<Offset> cell = shares.first_of(thread);
    const Offset first_bin = cell.image * static_cast<Offset>(boxes.bins.value());
    cell.image += static_cast<Offset>(first_box);
    return {cell,
            {table, first_bin + cell.y},
            {table, first_bin + out.height + cell.x},
            static_cast<Offset>(boxes.image_of(cell.image))};
  }
};

// A bin's weights add up to 1 at most, along each axis.
template <class Weight>
constexpr double kRoomAlongAnAxis = sizeof(Weight) == 4 ? 2 : 1;

template <class Offset, class Weight>
void table_taps(const DeviceBoxes& boxes, Index first_box, TapTable<Offset, Weight> table) {
  launch_each(table.outputs, [=] FOVEA_LAMBDA(Index thread) {
    const auto bin = static_cast<Offset>(thread);
    Offset count = 0;
    boxes.for_each_tap(first_box * boxes.bins.value() + bin, [&](Index offset, double weight) {
      store(table.place(bin, count++),
            {static_cast<Offset>(offset), static_cast<Weight>(weight / kRoomAlongAnAxis<Weight>)});
    });
    store(&table.entries[bin].offset, count);
  });
}

Index table_entries_a_box(const DeviceBoxes& boxes, Index most_taps) {
  return (most_taps + 1) * boxes.bins.value();
}

template <class Offset, class Weight, class Visit>
void for_each_batch(const DeviceBoxes& boxes, Index most_taps, Index lanes, Visit visit) {
  // The simulated grid, with its few blocks, gets to several batches sooner.
  const Index most_entries = most_blocks() << 12;
  const Index entries_a_box = table_entries_a_box(boxes, most_taps);
  ImageGeometry patches = boxes.rule.out;
  for (Index first = 0; first < boxes.rule.out.images; first += patches.images) {
    patches.images = std::clamp<Index>(most_entries / entries_a_box, 1, boxes.rule.out.images - first);
    const auto held = DeviceArray<DeviceTap<Offset, Weight>>::of(patches.images * entries_a_box);
    const TapTable<Offset, Weight> table{held.data(),
                                         static_cast<Offset>(patches.images * boxes.bins.value())};
    table_taps(boxes, first, table);
    visit(BoxBatch<Offset, Weight>{boxes, first, table, {patches, lanes}});
  }
}

template <int Lanes, class Reader>
struct BoxSamplesKernel {
  using Offset = typename Reader::Offset;
  using Real = typename Reader::Real;

  BoxBatch<Offset, Real> batch;
  RealSums<Reader> sums;
  Real fill;
  Floats out;

  FOVEA_DEVICE void operator()(Index thread) const {
    const auto [cell, rows, columns, image] = batch.work_of(thread);
    const auto channel_of = [&, first = cell.channel](int lane) { return first + lane * batch.shares.step; };
    Pack<Offset, Lanes> starts;
    FOVEA_UNROLL
    for (int lane = 0; lane < Lanes; ++lane)
      starts[lane] = batch.in.flat({image, 0, 0, std::min(channel_of(lane), batch.in.channels - 1)});
    const Pack<Real, Lanes> results = sum_taps(sums, rows, columns, starts);
    FOVEA_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      if (channel_of(lane) < batch.in.channels)
        out.put(batch.out.flat({cell.image, cell.y, cell.x, channel_of(lane)}),
                rows.count == 0 || columns.count == 0 ? fill : results[lane]);
    }
  }
};

template <int Lanes, class Reader>
void sample_boxes(const DeviceBoxes& boxes, Index most_taps, Reader read, const DeviceTensor& out) {
  using Real = typename Reader::Real;
  for_each_batch<typename Reader::Offset, Real>(boxes, most_taps, Lanes, [&](const auto& batch) {
    launch_each(batch.shares.count, BoxSamplesKernel<Lanes, Reader>{
                                        batch,
                                        {read, Headroom(kRoomAlongAnAxis<Real> * kRoomAlongAnAxis<Real>)},
                                        static_cast<Real>(boxes.rule.fill),
                                        Floats(out)});
  });
}

struct BoxSpreadKernel {
  BoxBatch<Index, double> batch;
  Elements grad;
  Scatter scatter;
  Index sharers;  ///< Of one bin's rows.
  Divisor elements{batch.shares.count};

  FOVEA_DEVICE void operator()(Index thread) const {
    const auto [first_row, element] = elements.divide(thread);
    const auto [cell, rows, columns, image] = batch.work_of(element);
    const double value = grad.operand(batch.out.flat(cell));
    const Index start = batch.in.flat({image, 0, 0, cell.channel});
    for (Index i = first_row; i < rows.count; i += sharers) {
      const auto row = rows[i];
      for (Index j = 0; j < columns.count; ++j) {
        const auto column = columns[j];
        scatter.add<1>({{{start + row.offset + column.offset, row.weight * (column.weight * value)}}});
      }
    }
  }
};

}  // namespace

void launch_boxes(const Launch& call) {
  // The error of a sum grows with its length.
  constexpr Index kMostTapsInFloat32 = 128;
  const DeviceBoxes boxes(call);
  const Index most_taps = most_taps_of_a_bin(boxes);
  const bool needs_double = call.out.dtype == DType::float64 || most_taps > kMostTapsInFloat32;
  const Index reach =
      std::max({call.out.size, reach_of(boxes.rule.in), table_entries_a_box(boxes, most_taps)});
  UsualReaders::visit(call.inputs[kBoxImages], needs_double, reach, [&]<class Reader>(Reader read) {
    (fills_lanes(boxes.rule.in.channels) ? sample_boxes<kTapLanes, Reader>
                                         : sample_boxes<1, Reader>)(boxes, most_taps, read, call.out);
  });
}

void launch_boxes_grad(const Launch& call) {
  const DeviceBoxes boxes(call);
  const ImageGeometry& patches = boxes.rule.out;
  const Index most_taps = most_taps_of_a_bin(boxes);
  sum_scattered(call.out, patches.images * patches.height * patches.width, [&](const Scatter& scatter) {
    for_each_batch<Index, double>(boxes, most_taps, 1, [&](const auto& batch) {
      // A few large bins must still fill the card.
      const Index sharers =
          std::max<Index>(1, std::min(most_taps, most_blocks() * kBlockThreads / batch.shares.count));
      launch_each(batch.shares.count * sharers,
                  BoxSpreadKernel{batch, Elements(call.inputs[kBoxGrad]), scatter, sharers});
    });
  });
}

Launchers boxes_launchers() {
  const Screen screen{kBoxes};
  return {{"crop_and_resize", {launch_boxes, screen}},
          {"roi_align", {launch_boxes, screen}},
          {"crop_and_resize_grad", {launch_boxes_grad, screen}},
          {"roi_align_grad", {launch_boxes_grad, screen}}};
}

}  // namespace fovea::gpu
