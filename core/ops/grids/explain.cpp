#include "core/ops/grids/explain.h"

#include "core/offers/tap_text.h"
#include "core/ops/grids/kernels.h"

namespace fovea {
namespace {

// In the order that they are summed, which reflection can turn round.
std::vector<Tap> weighed_taps(const GridTaps& taps) {
  std::vector<Tap> weighed;
  for (int i = 0; i < taps.count; ++i) {
    if (taps.weights[i] != 0) weighed.push_back({taps.source(i), taps.weights[i]});
  }
  return weighed;
}

std::vector<Tap> rising_taps(const GridTaps& taps, bool with_slopes = false) {
  std::vector<Tap> read;
  for (int i = 0; i < taps.count; ++i) {
    if (taps.weights[i] != 0 || (with_slopes && taps.slopes[i] != 0))
      read.push_back({taps.source(i), taps.weights[i]});
  }
  std::ranges::sort(read, {}, &Tap::source);
  return read;
}

std::vector<Box> boxes_sampled(const GridPoints& points, const Dims& dims, Pixel cell) {
  const GridPoint point = points.at(cell.image, cell.y, cell.x);
  return boxes_of_taps(dims, points.plan.in, {points.plan.image_of(cell.image), 0, 0, cell.channel},
                       rising_taps(point.down), rising_taps(point.across));
}

Lines grid_position_steps(const GridPoints& points, Pixel cell) {
  const GridPlan& plan = points.plan;
  const GridPosition at = points.position(cell.image, cell.y, cell.x);
  Lines steps;
  for (const auto& [name, axis, position] :
       {std::tuple("x", plan.across, at.x), std::tuple("y", plan.down, at.y)}) {
    const Index which = name[0] == 'x' ? 0 : 1;
    const auto factor = [&](Index j) { return operand(points.places, 6 * cell.image + 3 * which + j); };
    const std::string share =
        plan.has_theta
            ? fmt::format("{}·{} + {}·{} + {}", step_number(factor(0)),
                          step_number(plan.theta_factor(0, cell.y, cell.x)), step_number(factor(1)),
                          step_number(plan.theta_factor(1, cell.y, cell.x)), step_number(factor(2)))
            : step_number(
                  operand(points.places,
                          2 * (cell.image * plan.patch_pixels() + cell.y * plan.out.width + cell.x) + which));
    steps.push_back(fmt::format("{} = ({} + 1) × {}/2{} = {}", name, share, 2 * axis.pixels_a_unit(),
                                axis.align_corners ? "" : " − 0.5", step_number(position)));
    if (axis.clamped(position) == position) continue;
    constexpr std::array kPaddings = {"; taps outside count as 0", "; outside, the edge repeats",
                                      "; outside, the image is mirrored"};
    steps.back() += kPaddings[static_cast<int>(axis.padding)];
  }
  return steps;
}

// Neighbours in a row become one box.
void add_cell(std::vector<Box>& boxes, const Dims& dims, const ImageGeometry& patches, Pixel cell) {
  const Box own = pixel_box(dims, patches, cell, cell);
  if (!boxes.empty() && boxes.back().contains(own.start)) return;
  const int columns = static_cast<int>(dims.size()) - (patches.channels_first ? 1 : 2);
  Dims before = own.start;
  --before[columns];
  !boxes.empty() && boxes.back().contains(before) ? void(++boxes.back().stop[columns]) : boxes.push_back(own);
}

Explanation explain_spread(const Call& call, const Dims& at, const Context& context) {
  const GridPoints points(call);
  const Tensor& grad = call.inputs[kGridGrad];
  const Pixel pixel = points.plan.in.pixel(flat_index(call.output.shape.dims(), at));
  std::vector<Tap> terms;
  std::vector<Box> cells;
  double sum = 0;
  points.for_each_tap(pixel.image, {pixel.y, pixel.y + 1}, context,
                      [&](Pixel from, Pixel tap, double weight) {
                        if (tap.x != pixel.x) return;
                        from.channel = pixel.channel;
                        terms.push_back({points.plan.out.flat(from), weight});
                        sum += weight * operand(grad, terms.back().source);
                        add_cell(cells, grad.dims(), points.plan.out, from);
                      });
  Explanation explanation{
      Scalar::rounded(call.output.dtype, sum),
      terms.empty() ? "since no sample reads that element" : fmt::format("from {} taps", terms.size())};
  for (const Box& box : cells) explanation.sources.push_back({kGridGrad, box});
  explanation.steps = {"Each output that read it adds its gradient, times the weight that it gave."};
  if (!terms.empty())
    explanation.steps.push_back(terms_text(terms, [&](Index flat) { return operand(grad, flat); }) + " = " +
                                step_number(sum));
  return explanation;
}

Box all_channels(const Dims& dims, const ImageGeometry& images, Index image, Window window) {
  return pixel_box(dims, images, {image, window.rows.start, window.columns.start},
                   {image, window.rows.stop - 1, window.columns.stop - 1, images.channels - 1});
}

Box whole_image(const Dims& dims, const ImageGeometry& images, Index image) {
  return all_channels(dims, images, image, {{0, images.height}, {0, images.width}});
}

Explanation explain_theta_gradient(const Call& call, const Dims& at) {
  const GridPlan plan = grid_plan(call);
  const Index flat = flat_index(call.output.shape.dims(), at);
  const double sum = theta_gradient(call, flat / 6)[flat % 6];
  Explanation explanation{Scalar::rounded(call.output.dtype, sum),
                          fmt::format("summed over the {} samples of its patch", plan.patch_pixels())};
  if (plan.in.channels > 0)
    explanation.sources = {
        {kGridImages, whole_image(call.inputs[kGridImages].dims(), plan.in, plan.image_of(flat / 6))},
        {kGridGrad, whole_image(call.inputs[kGridGrad].dims(), plan.out, flat / 6)}};
  constexpr std::array kFactors = {", times the sample's own x in the patch",
                                   ", times the sample's own y in the patch", ""};
  explanation.steps = {
      fmt::format("Each sample adds its gradient for {}{}.", flat % 6 < 3 ? 'x' : 'y', kFactors[flat % 3]),
      "That is the image's slope there, times grad, summed over the channels.", "sum = " + step_number(sum)};
  return explanation;
}

// The pixels that the slopes at one point read.
std::vector<Window> sloped_windows(const GridPoint& point) {
  std::vector<Window> windows;
  for (const Range rows : source_runs(rising_taps(point.down, true))) {
    for (const Range columns : source_runs(rising_taps(point.across, true)))
      windows.push_back({rows, columns});
  }
  return windows;
}

Pixel cell_of_point(const GridPlan& plan, Index point) {
  return {point / plan.patch_pixels(), point / plan.out.width % plan.out.height, point % plan.out.width};
}

Explanation explain_point_gradient(const Call& call, const Dims& at) {
  const GridPoints points(call);
  const GridPlan& plan = points.plan;
  const Tensor& input = call.inputs[kGridImages];
  const Tensor& grad = call.inputs[kGridGrad];
  const Index flat = flat_index(call.output.shape.dims(), at);
  const bool is_x = flat % 2 == 0;
  const Pixel cell = cell_of_point(plan, flat / 2);
  const GridPoint point = points.at(cell.image, cell.y, cell.x);
  const GridPosition sums = point_gradient(plan, point, plan.image_of(cell.image), cell,
                                           std::bind_front(operand, input), std::bind_front(operand, grad));
  Explanation explanation{Scalar::rounded(call.output.dtype, is_x ? sums.x : sums.y),
                          fmt::format("from the image's slope along {} at that sample", is_x ? 'x' : 'y'),
                          {},
                          grid_position_steps(points, cell)};
  if (plan.in.channels == 0) return explanation;
  for (const Window& window : sloped_windows(point))
    explanation.sources.push_back(
        {kGridImages, all_channels(input.dims(), plan.in, plan.image_of(cell.image), window)});
  explanation.sources.push_back({kGridGrad, all_channels(grad.dims(), plan.out, cell.image,
                                                         {{cell.y, cell.y + 1}, {cell.x, cell.x + 1}})});
  const std::string terms = sum_text(plan.in.channels, [&](Index c) {
    const double slope =
        grid_sum<double>(point, is_x ? point.down.weights : point.down.slopes,
                         is_x ? point.across.slopes : point.across.weights, [&](Index y, Index x) {
                           return operand(input, plan.in.flat({plan.image_of(cell.image), y, x, c}));
                         });
    return step_number(slope) + "·" +
           step_number(operand(grad, plan.out.flat({cell.image, cell.y, cell.x, c})));
  });
  explanation.add({"Each channel's slope a pixel, times its grad; and then the pixels in a unit of the grid:",
                   fmt::format("({}) × {} = {}", terms, (is_x ? plan.across : plan.down).pixels_a_unit(),
                               step_number(is_x ? sums.x : sums.y))});
  return explanation;
}

// The elements of a gradient for the places that one element of the image or of grad feeds.
std::vector<Box> places_fed(const Call& call, int input, Index flat) {
  const GridPoints points(call);
  const GridPlan& plan = points.plan;
  const Dims& dims = call.output.shape.dims();
  const Pixel pixel = (input == kGridImages ? plan.in : plan.out).pixel(flat);
  const Index width = plan.has_theta ? 6 : 2;
  const auto place = [&](Index which) {
    return Box{unflatten(dims, which * width),
               Box::of_element(unflatten(dims, (which + 1) * width - 1)).stop};
  };
  if (input == kGridGrad)
    return {place(plan.has_theta ? pixel.image
                                 : pixel.image * plan.patch_pixels() + pixel.y * plan.out.width + pixel.x)};
  const Index each = plan.has_theta ? 1 : plan.patch_pixels();
  const auto reads_it = [&](Pixel cell) {
    return std::ranges::any_of(sloped_windows(points.at(cell.image, cell.y, cell.x)),
                               [&](const Window& window) { return window.contains(pixel.y, pixel.x); });
  };
  std::vector<Box> fed;
  for (Index i = points.patches_of(pixel.image).start * each; i < points.patches_of(pixel.image).stop * each;
       ++i) {
    if (plan.has_theta || reads_it(cell_of_point(plan, i))) fed.push_back(place(i));
  }
  return fed;
}

std::function<Point(Index, Index, Index)> grid_pull(const Call& call, const Tensor& result) {
  if (!is_for_places(call)) return nullptr;
  return [plan = grid_plan(call), result](Index patch, Index y, Index x) {
    const auto along = [&](Index which) {
      if (!plan.has_theta)
        return operand(result, 2 * (patch * plan.patch_pixels() + y * plan.out.width + x) + which);
      double sum = 0;
      for (Index j = 0; j < 3; ++j)
        sum += operand(result, 6 * patch + 3 * which + j) * plan.theta_factor(j, y, x);
      return sum;
    };
    return Point{along(0) * plan.across.pixels_a_unit(), along(1) * plan.down.pixels_a_unit()};
  };
}

Mesh grid_mesh(const Call& call, Index patch) {
  const GridPoints points(call);
  const auto at = [points, patch](Index y, Index x) {
    const GridPosition position = points.position(patch, y, x);
    return Point{position.x + 0.5, position.y + 0.5};
  };
  return {points.plan.out.height, points.plan.out.width, at, [plan = points.plan](Point point) {
            return std::min(point.x, point.y) < 0 || point.x > plan.across.extent ||
                   point.y > plan.down.extent;
          }};
}

}  // namespace

Explanation explain_grid_sample(const Call& call, const Dims& at, const Context& /*context*/) {
  const GridPoints points(call);
  const GridPlan& plan = points.plan;
  const Tensor& input = call.inputs[kGridImages];
  const Pixel cell = plan.out.pixel(flat_index(call.output.shape.dims(), at));
  const GridPoint point = points.at(cell.image, cell.y, cell.x);
  const std::vector<Box> boxes = boxes_sampled(points, input.dims(), cell);
  Explanation explanation{Scalar::rounded(call.output.dtype, 0),
                          "since its sample lies among the zeros around the image",
                          {},
                          grid_position_steps(points, cell)};
  if (boxes.empty()) return explanation;
  const std::vector<Tap> down = weighed_taps(point.down);
  const std::vector<Tap> across = weighed_taps(point.across);
  const double sum = add_sum_steps(
      down, across,
      [&](Index y, Index x) {
        return operand(input, plan.in.flat({plan.image_of(cell.image), y, x, cell.channel}));
      },
      explanation.steps);
  explanation.value = Scalar::rounded(call.output.dtype, sum);
  explanation.origin = fmt::format("from {}×{} taps of input{}", down.size(), across.size(),
                                   Box{boxes.front().start, boxes.back().stop}.text());
  for (const Box& box : boxes) explanation.sources.push_back({kGridImages, box});
  return explanation;
}

Explanation explain_grid_gradient(const Call& call, const Dims& at, const Context& context) {
  if (!is_for_places(call)) return explain_spread(call, at, context);
  return grid_plan(call).has_theta ? explain_theta_gradient(call, at) : explain_point_gradient(call, at);
}

std::vector<Box> grid_feeds(const Call& call, int input, const Dims& at) {
  const GridPoints points(call);
  const GridPlan& plan = points.plan;
  const Dims& dims = call.output.shape.dims();
  const Index flat = flat_index(call.inputs[input].dims(), at);
  const bool is_gradient = !call.op->forward.empty();
  if (input == kGridPlaces) {
    const Pixel cell = plan.has_theta ? Pixel{flat / 6} : cell_of_point(plan, flat / 2);
    if (is_gradient)
      return {is_for_places(call) ? Box::of_all(dims)
                                  : whole_image(dims, plan.in, plan.image_of(cell.image))};
    return {plan.has_theta
                ? whole_image(dims, plan.out, cell.image)
                : all_channels(dims, plan.out, cell.image, {{cell.y, cell.y + 1}, {cell.x, cell.x + 1}})};
  }
  if (is_for_places(call)) return places_fed(call, input, flat);
  if (input == kGridGrad) return boxes_sampled(points, dims, plan.out.pixel(flat));
  std::vector<Box> fed;
  if (is_gradient) return fed;
  const Pixel pixel = plan.in.pixel(flat);
  points.for_each_tap(pixel.image, {pixel.y, pixel.y + 1}, {}, [&](Pixel cell, Pixel tap, double /*weight*/) {
    if (tap.x == pixel.x) add_cell(fed, dims, plan.out, {cell.image, cell.y, cell.x, pixel.channel});
  });
  return fed;
}

TapsOffer grid_taps_offer() {
  const auto sample = [](const Call& call, const Dims& at) -> std::optional<Sample> {
    const GridPoints points(call);
    const Pixel cell = points.plan.out.pixel(flat_index(call.output.shape.dims(), at));
    const GridPosition position = points.position(cell.image, cell.y, cell.x);
    const std::vector<Tap> down = rising_taps(points.plan.point_at(position).down);
    const std::vector<Tap> across = rising_taps(points.plan.point_at(position).across);
    if (down.empty() || across.empty()) return std::nullopt;
    return Sample{{points.plan.image_of(cell.image), 0, 0, cell.channel},
                  axis_sample_of(position.y, down),
                  axis_sample_of(position.x, across)};
  };
  return {grid_mesh_offer().images, sample};
}

MeshOffer grid_mesh_offer() {
  const auto layout = [](const Call& call) {
    const GridPlan plan = grid_plan(call);
    return MeshOffer::Layout{plan.out, [plan](Index patch) { return plan.image_of(patch); }};
  };
  return {[](const Signature& signature) { return grid_plan(signature).in; }, layout, grid_mesh,
          "align_corners", grid_pull};
}

}  // namespace fovea
