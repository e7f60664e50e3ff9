#include "core/ops/boxes/box_samples.h"
#include "core/sampling/tap_sums.h"
#include "gpu/kernels/device_taps.h"
#include "gpu/kernels/launch.h"

// One thread an output element. The host works out the taps, for as many boxes at a time as are worth a
// launch.
namespace fovea::gpu {
namespace {

constexpr Index kMostTapsALaunch = Index{1} << 21;

void append_taps(AxisTaps& all, const AxisTaps& more) {
  const Index before = std::ssize(all.taps);
  all.taps.insert(all.taps.end(), more.taps.begin(), more.taps.end());
  for (Index i = 1; i < std::ssize(more.starts); ++i) all.starts.push_back(before + more.starts[i]);
}

bool is_enough(const AxisTaps& taps) { return std::ssize(taps.taps) + taps.outputs() >= kMostTapsALaunch; }

// Each box has its rows' taps, and then its columns'.
template <class Real>
void sample_boxes(const Launch& call, const BoxRule& rule, Index first_box, const Dims& images,
                  const AxisTaps& all) {
  const UploadedTaps held(all);
  const DeviceArray<Index> owners = uploaded(images);
  const Elements in(call.inputs[kBoxImages]);
  const Floats out(call.out);
  launch_each(std::ssize(images) * rule.out.image_size(),
              [in, out, taps = held.view(), image_of = owners.data(), from = rule.in, to = rule.out,
               pixel_of = PixelFinder(rule.out), fill = rule.fill, first_box] FOVEA_LAMBDA(Index flat) {
                const Pixel at = pixel_of(flat);
                const Range rows = taps.of(at.image * (to.height + to.width) + at.y);
                const Range columns = taps.of(at.image * (to.height + to.width) + to.height + at.x);
                const Index image = load(image_of + at.image);
                const auto row_at = [&](Index y) {
                  return weighted_sum<Real>(columns, taps, [&](Index x) {
                    return static_cast<Real>(in.operand(from.flat({image, y, x, at.channel})));
                  });
                };
                out.put(first_box * to.image_size() + flat, rows.size() == 0 || columns.size() == 0
                                                                ? static_cast<Real>(fill)
                                                                : weighted_sum<Real>(rows, taps, row_at));
              });
}

struct SpreadBox {
  Index box;
  Window window;
  Index first_readers;  ///< Those of the window's rows, and then of its columns.
};

// Adds some boxes of one image, in their order, to the sums of those before, if there were any. Without
// `sums` to keep, the result goes to the output.
void spread_boxes(const Launch& call, const BoxRule& rule, const std::vector<SpreadBox>& boxes,
                  const AxisTaps& readers, Index image, const double* before, double* sums) {
  const UploadedTaps held(readers);
  const DeviceArray<SpreadBox> listed = uploaded(boxes);
  launch_each(rule.in.image_size(),
              [grad = Elements(call.inputs[kBoxGrad]), taps = held.view(), list = listed.data(),
               count = std::ssize(boxes), patches = rule.out, pixel_of = PixelFinder(rule.in), before, sums,
               out = Floats(call.out), first = image * rule.in.image_size()] FOVEA_LAMBDA(Index flat) {
                const Pixel at = pixel_of(flat);
                double sum = before ? load(before + flat) : 0;
                for (Index i = 0; i < count; ++i) {
                  const SpreadBox box = load(list + i);
                  if (!box.window.contains(at.y, at.x)) continue;
                  const Range rows = taps.of(box.first_readers + at.y - box.window.rows.start);
                  const Range columns =
                      taps.of(box.first_readers + box.window.rows.size() + at.x - box.window.columns.start);
                  for (Index k = rows.start; k < rows.stop; ++k) {
                    const Tap row = taps(k);
                    sum += row.weight * weighted_sum<double>(columns, taps, [&](Index x) {
                             return grad.operand(patches.flat({box.box, row.source, x, at.channel}));
                           });
                  }
                }
                sums ? store(sums + flat, sum) : out.put(first + flat, sum);
              });
}

}  // namespace

void launch_boxes(const Launch& call) {
  // The error of a sum grows with its length.
  constexpr Index kMostTapsInFloat32 = 128;
  const Boxes boxes(call.signature);
  const BoxRule& rule = boxes.rule();
  for (Index box = 0; box < rule.out.images;) {
    Dims images;
    AxisTaps all;
    for (; box < rule.out.images && !is_enough(all); ++box) {
      images.push_back(boxes.image_of(box));
      for (const BoxAxis& axis : boxes.axes(box)) append_taps(all, axis.taps());
    }
    const bool is_wide = call.out.dtype == DType::float64 || all.widest() > kMostTapsInFloat32;
    (is_wide ? sample_boxes<double> : sample_boxes<float>)(call, rule, box - std::ssize(images), images, all);
  }
}

void launch_boxes_grad(const Launch& call) {
  const Boxes boxes(call.signature);
  const BoxRule& rule = boxes.rule();
  for (Index image = 0; const Dims& own : boxes.by_image()) {
    DeviceArray<double> before;
    auto box = own.begin();
    do {
      std::vector<SpreadBox> listed;
      AxisTaps readers;
      for (; box != own.end() && !is_enough(readers); ++box) {
        const auto [down, across] = boxes.axes(*box);
        const std::array taps = {down.taps(), across.taps()};
        listed.push_back({*box, {span_of(taps[0]), span_of(taps[1])}, readers.outputs()});
        for (const AxisTaps& axis : taps) append_taps(readers, readers_within(axis, span_of(axis)));
      }
      const auto sums =
          box == own.end() ? DeviceArray<double>() : DeviceArray<double>::of(rule.in.image_size());
      spread_boxes(call, rule, listed, readers, image, before.data(), sums.data());
      before = sums;
    } while (box != own.end());
    ++image;
  }
}

Launchers boxes_launchers() {
  return {{"crop_and_resize", {launch_boxes, {kBoxes}}},
          {"roi_align", {launch_boxes, {kBoxes}}},
          {"crop_and_resize_grad", {launch_boxes_grad, {kBoxes}}},
          {"roi_align_grad", {launch_boxes_grad, {kBoxes}}}};
}

}  // namespace fovea::gpu
