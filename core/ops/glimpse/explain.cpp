#include "core/ops/glimpse/explain.h"

#include <fmt/core.h>

#include "core/op/draw_steps.h"
#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// The arithmetic from the offset to the cell at (`down`, `across`) in its window.
Lines window_table(const GlimpseGeometry& geometry, Offset offset, Index down, Index across) {
  std::vector<Lines> rows(1);
  const auto add_row = [&](const char* name, float value, Index extent, Index size, Index cell) {
    rows[0] = {"", "extent", "size", "offset"};
    Lines row = {name, std::to_string(extent), std::to_string(size), fmt::format("{}", value)};
    const Index start =
        window_start(geometry.coordinates, value, extent, size, [&](const char* step, auto result) {
          rows[0].emplace_back(step);
          // A window too far to count to is shown as the float that it was cut from.
          const bool clamped = std::is_integral_v<decltype(result)> && std::abs(result) >= kFarthestStart / 2;
          row.push_back(clamped ? row.back() : fmt::format("{}", result));
        });
    rows[0].emplace_back("+ cell");
    row.push_back(std::abs(start) >= kFarthestStart / 2 ? row.back() : std::to_string(start + cell));
    rows.push_back(row);
  };
  add_row("row", offset.y, geometry.in.height, geometry.glimpses.height, down);
  add_row("column", offset.x, geometry.in.width, geometry.glimpses.width, across);
  return table_lines(rows);
}

std::string other_conventions(const GlimpseGeometry& geometry, Offset offset) {
  const Window window = geometry.window(offset.y, offset.x);
  std::string text = "The same window in other conventions:";
  for (const Convention convention : {Convention::tf1, Convention::tf2, Convention::ram}) {
    if (convention == geometry.coordinates.convention) continue;
    GlimpseGeometry other = geometry;
    other.coordinates.convention = convention;
    if (convention == Convention::ram) other.coordinates = {Convention::ram};
    const Offset same = offset_for_window(other, window, offset);
    text += convention == Convention::ram
                ? fmt::format("   ram (x {}, y {})", same.x, same.y)
                : fmt::format("   tf{} (y {}, x {})", convention == Convention::tf1 ? 1 : 2, same.y, same.x);
  }
  return text;
}

Lines fill_steps(const GlimpseGeometry& geometry, const Fill& fill, Pixel cell, DType dtype) {
  const FillRange& range = fill.range(cell);
  const Index index = geometry.draw_index(cell);
  const bool uniform = geometry.noise == Noise::uniform;
  Lines lines = {
      fmt::format("The cell is number {} in channels-last order, and takes that element of the {} draw.",
                  index, uniform ? "uniform" : "normal"),
      seed_step({geometry.seed0, geometry.seed1})};
  const Lines draw = uniform ? uniform_steps(fill.stream(), index, DType::float32)
                             : normal_steps<float>(fill.stream(), index);
  lines.insert(lines.end(), draw.begin(), draw.end());
  const std::string lo = step_number(range.lo);
  const std::string hi = step_number(range.hi);
  const std::string value = step_number(fill.at(cell));
  lines.push_back(
      uniform ? fmt::format("lo + u·(hi − lo) = {} + {}·({} − {}) = {}", lo, fill.draw(cell), hi, lo, value)
              : fmt::format("mean + z·sigma = {} + {}·{}, kept within [{}, {}] = {}", step_number(range.mean),
                            fill.draw(cell), step_number(range.sigma), lo, hi, value));
  if (!is_floating(dtype)) lines.back() += ", rounded half to even";
  return lines;
}

Box whole_images(const Dims& dims, const ImageGeometry& shape, Range images) {
  return pixel_box(dims, shape, {images.start},
                   {images.stop - 1, shape.height - 1, shape.width - 1, shape.channels - 1});
}

}  // namespace

Explanation explain_glimpse(const Call& call, const Dims& at, const Context& context) {
  const Tensor& input = call.inputs[kImages];
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const Pixel cell = geometry.glimpses.pixel(flat_index(call.output.shape.dims(), at));
  const Offset offset = offset_at(call.inputs[kOffsets], geometry.coordinates, cell.image);
  const Window window = geometry.window(offset.y, offset.x);
  const Pixel source{geometry.image_of(cell.image), window.rows.start + cell.y, window.columns.start + cell.x,
                     cell.channel};

  Explanation explanation{.steps = window_table(geometry, offset, cell.y, cell.x)};
  if (window.cut_to(geometry.in).contains(source.y, source.x)) {
    const Box box = pixel_box(input.dims(), geometry.in, source, source);
    explanation.value = input.flat_at(geometry.in.flat(source));
    explanation.origin = "copied from input" + box.text();
    explanation.sources = {{kImages, box}};
  } else {
    const Fill fill(geometry, image_fill_ranges(input, geometry, source.image, context), source.image);
    explanation.value = Scalar::rounded(input.dtype(), fill.at(cell));
    explanation.origin = call.arguments()["noise"] + " fill, since the cell lies outside the image";
    explanation.uses_fill = geometry.noise != Noise::zero;
    if (explanation.uses_fill) {
      explanation.add({""});
      explanation.add(fill_steps(geometry, fill, cell, input.dtype()));
    }
  }
  if (std::max(std::abs(window.rows.start), std::abs(window.columns.start)) < Index{1} << 22)
    explanation.add({"", other_conventions(geometry, offset)});
  return explanation;
}

Explanation explain_glimpse_grad(const Call& call, const Dims& at, const Context& /*context*/) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const Tensor& grad = call.inputs[kGlimpseGrad];
  const Pixel target = geometry.in.pixel(flat_index(call.output.shape.dims(), at));
  Explanation explanation;
  std::vector<double> terms;
  double sum = 0;
  const Range glimpses = geometry.glimpses_of(target.image);
  for (Index glimpse = glimpses.start; glimpse < glimpses.stop; ++glimpse) {
    const Window window = window_at(geometry, call.inputs[kOffsets], glimpse);
    if (!window.contains(target.y, target.x)) continue;
    const Pixel cell{glimpse, target.y - window.rows.start, target.x - window.columns.start, target.channel};
    explanation.sources.push_back({kGlimpseGrad, pixel_box(grad.dims(), geometry.glimpses, cell, cell)});
    sum += terms.emplace_back(operand(grad, geometry.glimpses.flat(cell)));
  }
  const auto count = std::ssize(terms);
  explanation.value = Scalar::rounded(call.output.dtype, sum);
  explanation.origin =
      count == 0 ? "since no window covers this cell"
                 : fmt::format("summed over the {} window{} on this cell", count, count == 1 ? "" : "s");
  if (count > 0) {
    explanation.add(
        {sum_text(count, [&](Index i) { return "grad" + explanation.sources[i].box.text(); }),
         "= " + sum_text(count, [&](Index i) { return step_number(terms[i]); }) + " = " + step_number(sum)});
  }
  return explanation;
}

Explanation explain_retina(const Call& call, const Dims& at, const Context& context) {
  const Tensor& input = call.inputs[kImages];
  const GlimpseGeometry geometry = glimpse_geometry(call);
  Pixel cell = geometry.stacked().pixel(flat_index(call.output.shape.dims(), at));
  const Index level = cell.image % geometry.scales;
  cell.image /= geometry.scales;
  const Index image = geometry.image_of(cell.image);
  const GlimpseGeometry wide = geometry.level(level);
  const Offset offset = offset_at(call.inputs[kOffsets], geometry.coordinates, cell.image);
  const Window window = wide.window(offset.y, offset.x);
  const Fill fill(wide, window.is_inside(wide.in) ? nullptr : image_fill_ranges(input, wide, image, context),
                  image);
  const RetinaBlock block = average_block(input, wide, window, fill, level, cell);

  const Index side = Index{1} << level;
  const Index cells = side * side;
  const Index copied = block.inside.rows.size() * block.inside.columns.size();
  const double mean = block.inside_share + block.fill_share;
  Explanation explanation{.value = Scalar::rounded(call.output.dtype, mean),
                          .origin = fmt::format("the mean of a {0}×{0} block at level {1}", side, level),
                          .steps = window_table(wide, offset, cell.y * side, cell.x * side),
                          .uses_fill = copied < cells && wide.noise != Noise::zero};
  explanation.add({""});
  const std::string inside_sum = step_number(block.inside_share * static_cast<double>(cells));
  const std::string fill_sum = step_number(block.fill_share * static_cast<double>(cells));
  if (copied > 0) {
    const auto& [rows, columns] = block.inside;
    const Box box = pixel_box(input.dims(), wide.in, {image, rows.start, columns.start, cell.channel},
                              {image, rows.stop - 1, columns.stop - 1, cell.channel});
    explanation.sources = {{kImages, box}};
    explanation.add(
        {fmt::format("{} of {} cells are input{}; their sum is {}", copied, cells, box.text(), inside_sum)});
  }
  if (copied < cells) {
    explanation.add(
        {fmt::format("{} of {} cells are {} fill with seed ({}, {}); their sum is {}", cells - copied, cells,
                     call.arguments()["noise"], wide.seed0, wide.seed1, fill_sum)});
  }
  explanation.add({fmt::format("({} + {}) / {} = {}", inside_sum, fill_sum, cells, step_number(mean))});
  return explanation;
}

std::vector<Box> glimpse_feeds(const Call& call, int input, const Dims& at) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const Dims& dims = call.output.shape.dims();
  const Index flat = flat_index(call.inputs[input].dims(), at);
  if (input == kOffsets)
    return {whole_images(dims, geometry.stacked(),
                         {flat / 2 * geometry.scales, (flat / 2 + 1) * geometry.scales})};
  const Pixel source = geometry.in.pixel(flat);
  std::vector<Box> boxes;
  const Range glimpses = geometry.glimpses_of(source.image);
  for (Index image = glimpses.start * geometry.scales; image < glimpses.stop * geometry.scales; ++image) {
    const Index level = image % geometry.scales;
    const Window window = window_at(geometry.level(level), call.inputs[kOffsets], image / geometry.scales);
    if (!window.contains(source.y, source.x)) continue;
    const Pixel cell{image, (source.y - window.rows.start) >> level,
                     (source.x - window.columns.start) >> level, source.channel};
    boxes.push_back(pixel_box(dims, geometry.stacked(), cell, cell));
  }
  return boxes;
}

std::vector<Box> glimpse_grad_feeds(const Call& call, int input, const Dims& at) {
  if (input != kGlimpseGrad) return {};
  const GlimpseGeometry geometry = glimpse_geometry(call);
  const Pixel cell = geometry.glimpses.pixel(flat_index(call.inputs[input].dims(), at));
  const Window window = window_at(geometry, call.inputs[kOffsets], cell.image);
  const Pixel target{geometry.image_of(cell.image), window.rows.start + cell.y, window.columns.start + cell.x,
                     cell.channel};
  if (!window.cut_to(geometry.in).contains(target.y, target.x)) return {};
  return {pixel_box(call.output.shape.dims(), geometry.in, target, target)};
}

}  // namespace fovea
