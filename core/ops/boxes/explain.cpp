#include "core/ops/boxes/explain.h"

#include <algorithm>

#include "core/offers/tap_text.h"
#include "core/ops/boxes/box_samples.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

struct SampledCell {
  Pixel out;
  Index image;
  std::array<BoxAxis, 2> axes;
  AxisTaps down = taps_of(axes[0], {out.y, out.y + 1});
  AxisTaps across = taps_of(axes[1], {out.x, out.x + 1});
};

SampledCell sampled_cell(const Boxes& boxes, const Dims& dims, const Dims& at) {
  const Pixel out = boxes.rule().out.pixel(flat_index(dims, at));
  return {out, boxes.image_of(out.image), boxes.axes(out.image)};
}

// The bins of one box that read one pixel, with the weights that they give it.
struct BoxReaders {
  Index box;
  std::vector<Tap> down;
  std::vector<Tap> across;
};

std::vector<Tap> bins_reading(const BoxAxis& axis, Index source) {
  const AxisTaps all = taps_of(axis);
  std::vector<Tap> readers;
  for (Index bin = 0; bin < all.outputs(); ++bin) {
    const std::span<const Tap> taps = all.of(bin);
    if (const auto tap = std::ranges::find(taps, source, &Tap::source); tap != taps.end())
      readers.push_back({bin, tap->weight});
  }
  return readers;
}

std::vector<BoxReaders> boxes_reading(const Boxes& boxes, Pixel pixel) {
  std::vector<BoxReaders> all;
  for (Index box = 0; box < boxes.rule().out.images; ++box) {
    if (boxes.image_of(box) != pixel.image) continue;
    const auto [down, across] = boxes.axes(box);
    BoxReaders readers{box, bins_reading(down, pixel.y)};
    if (!readers.down.empty()) readers.across = bins_reading(across, pixel.x);
    if (!readers.across.empty()) all.push_back(std::move(readers));
  }
  return all;
}

std::string box_position_step(const char* name, const BoxAxis& axis, Index bin) {
  const std::string edge = fmt::format("{} + {}·{}", step_number(axis.start), bin, step_number(axis.step));
  if (!axis.is_roi) return fmt::format("{} = {} = {}", name, edge, step_number(axis.position(bin, 0)));
  if (axis.count == 0) return fmt::format("{}: the box has no length this way, and so no samples", name);
  return fmt::format("{}: the bin starts at {}, and has {}", name, edge,
                     axis.count == 1 ? "one sample, at " + step_number(axis.position(bin, 0))
                                     : fmt::format("{} samples from {} to {}", axis.count,
                                                   step_number(axis.position(bin, 0)),
                                                   step_number(axis.position(bin, axis.count - 1))));
}

std::string box_convention_step(const BoxRule& rule) {
  if (!rule.roi)
    return "0 and 1 are the centres of the first and last pixels, and the first and last samples lie on the "
           "box's edges.";
  return rule.roi->aligned ? "aligned takes 0.5 off the corners, since a pixel's centre is at its index."
                           : "Without aligned, a corner counts as a pixel's centre, which shifts the samples "
                             "by half a pixel.";
}

Mesh box_mesh(const Call& call, Index box) {
  constexpr Index kMostSamples = Index{1} << 40;
  const auto [down, across] = Boxes(call).axes(box);
  if (down.count > kMostSamples / down.bins || across.count > kMostSamples / across.bins) return {};
  const auto edge = [](const BoxAxis& axis, Index bin) {
    return axis.start + static_cast<double>(bin) * axis.step + 0.5;
  };
  Mesh mesh{down.bins * down.count, across.bins * across.count,
            [down = down, across = across](Index row, Index column) {
              return Point{across.position(column / across.count, column % across.count) + 0.5,
                           down.position(row / down.count, row % down.count) + 0.5};
            },
            [down = down, across = across](Point at) {
              return !down.is_inside(at.y - 0.5) || !across.is_inside(at.x - 0.5);
            }};
  if (down.is_roi)
    mesh.binned = Footprint::between({edge(across, 0), edge(down, 0)},
                                     {edge(across, across.bins), edge(down, down.bins)});
  return mesh;
}

}  // namespace

Explanation explain_box_sample(const Call& call, const Dims& at, const Context& /*context*/) {
  const Boxes boxes(call);
  const BoxRule& rule = boxes.rule();
  const Tensor& input = call.inputs[kBoxImages];
  const SampledCell cell = sampled_cell(boxes, call.output.shape.dims(), at);
  const Pixel plane{cell.image, 0, 0, cell.out.channel};
  Explanation explanation{.steps = {box_convention_step(rule),
                                    box_position_step("y", cell.axes[0], cell.out.y),
                                    box_position_step("x", cell.axes[1], cell.out.x)}};
  if (cell.down.taps.empty() || cell.across.taps.empty()) {
    explanation.value = Scalar::rounded(call.output.dtype, rule.fill);
    explanation.origin = fmt::format("since box {} has no sample inside the image here", cell.out.image);
    return explanation;
  }
  const double sum = add_sum_steps(
      cell.down.taps, cell.across.taps,
      [&](Index y, Index x) {
        return operand(input, rule.in.flat({cell.image, y, x, plane.channel}));
      },
      explanation.steps);
  explanation.value = Scalar::rounded(call.output.dtype, sum);
  for (const Box& box : boxes_of_taps(input.dims(), rule.in, plane, cell.down.taps, cell.across.taps))
    explanation.sources.push_back({kBoxImages, box});
  explanation.origin = fmt::format(
      "from {}×{} taps of input{}, in box {}", cell.down.taps.size(), cell.across.taps.size(),
      Box{explanation.sources.front().box.start, explanation.sources.back().box.stop}.text(), cell.out.image);
  return explanation;
}

Explanation explain_box_gradient(const Call& call, const Dims& at, const Context& /*context*/) {
  constexpr std::size_t kMostListed = 8;
  const Boxes boxes(call);
  const BoxRule& rule = boxes.rule();
  const Tensor& grad = call.inputs[kBoxGrad];
  const Pixel pixel = rule.in.pixel(flat_index(call.output.shape.dims(), at));
  const std::vector<BoxReaders> readers = boxes_reading(boxes, pixel);
  Explanation explanation{
      .steps = {"Each output that read it adds its gradient, times the weight that it gave."}};
  double sum = 0;
  for (const auto& [box, down, across] : readers) {
    const double before = sum;
    for (const Tap& row : down) {
      double along = 0;
      for (const Tap& column : across)
        along +=
            column.weight * operand(grad, rule.out.flat({box, row.source, column.source, pixel.channel}));
      sum += row.weight * along;
    }
    for (const Box& cells : boxes_of_taps(grad.dims(), rule.out, {box, 0, 0, pixel.channel}, down, across))
      explanation.sources.push_back({kBoxGrad, cells});
    if (explanation.steps.size() <= kMostListed)
      explanation.steps.push_back(fmt::format(
          "box {}: grad{} adds {}", box, explanation.sources.back().box.text(), step_number(sum - before)));
  }
  if (readers.size() > kMostListed)
    explanation.steps.push_back(fmt::format("and {} more boxes", readers.size() - kMostListed));
  explanation.value = Scalar::rounded(call.output.dtype, sum);
  explanation.origin = readers.empty() ? "since no box reads that element"
                                       : fmt::format("from {} of the boxes", readers.size());
  return explanation;
}

std::vector<Box> box_feeds(const Call& call, int input, const Dims& at) {
  const Boxes boxes(call);
  const BoxRule& rule = boxes.rule();
  const Dims& from = call.inputs[input].dims();
  const Dims& to = call.output.shape.dims();
  const bool is_gradient = !call.op->forward.empty();
  if (input == kBoxes) {
    const Index box = flat_index(from, at) / from.back();
    const ImageGeometry& fed = is_gradient ? rule.in : rule.out;
    const Index which = is_gradient ? boxes.image_of(box) : box;
    return {pixel_box(to, fed, {which}, {which, fed.height - 1, fed.width - 1, fed.channels - 1})};
  }
  if (input == kBoxGrad) {
    const SampledCell cell = sampled_cell(boxes, from, at);
    return boxes_of_taps(to, rule.in, {cell.image, 0, 0, cell.out.channel}, cell.down.taps, cell.across.taps);
  }
  std::vector<Box> fed;
  if (is_gradient) return fed;
  const Pixel pixel = rule.in.pixel(flat_index(from, at));
  for (const auto& [box, down, across] : boxes_reading(boxes, pixel))
    std::ranges::copy(boxes_of_taps(to, rule.out, {box, 0, 0, pixel.channel}, down, across),
                      std::back_inserter(fed));
  return fed;
}

TapsOffer box_taps_offer() {
  const auto sample = [](const Call& call, const Dims& at) -> std::optional<Sample> {
    const SampledCell cell = sampled_cell(Boxes(call), call.output.shape.dims(), at);
    if (cell.down.taps.empty() || cell.across.taps.empty()) return std::nullopt;
    const auto middle = [](const BoxAxis& axis, Index bin) {
      return (axis.position(bin, 0) + axis.position(bin, axis.count - 1)) / 2.0;
    };
    return Sample{{cell.image, 0, 0, cell.out.channel},
                  axis_sample_of(middle(cell.axes[0], cell.out.y), cell.down.taps),
                  axis_sample_of(middle(cell.axes[1], cell.out.x), cell.across.taps)};
  };
  return {box_mesh_offer({}).images, sample};
}

MeshOffer box_mesh_offer(const std::string& alignment) {
  const auto layout = [](const Call& call) {
    const Boxes boxes(call);
    return MeshOffer::Layout{boxes.rule().out, [boxes](Index box) { return boxes.image_of(box); }};
  };
  return {[](const Signature& signature) { return box_rule(signature).in; }, layout, box_mesh, alignment};
}

}  // namespace fovea
