#include "core/identify/image_trials.h"

#include <cmath>
#include "core/ops/registry.h"
#include "core/ops/resize/resize_plan.h"
#include "core/tensor/statistics.h"

namespace fovea {
namespace {

// A slice and a pad of images, by the letters of their axes.
struct Cut {
  std::map<char, std::string> index;
  std::map<char, std::pair<Index, Index>> padding;
  Lines kept_parts;
  Lines phrases;

  void take(int axis, Range wanted, Index extent, bool is_reversed) {
    const char letter = axis == 0 ? 'h' : 'w';
    const Range kept = wanted.cut_to(extent);
    const std::pair<Index, Index> over(kept.start - wanted.start, wanted.stop - kept.stop);
    padding[letter] = is_reversed ? std::pair(over.second, over.first) : over;
    const bool is_whole = kept.size() == extent;
    if (is_reversed)
      index[letter] = is_whole ? "::-1"
                               : fmt::format("{}:{}:-1", kept.stop - 1,
                                             kept.start == 0 ? "" : std::to_string(kept.start - 1));
    if (!is_reversed && !is_whole) index[letter] = fmt::format("{}:{}", kept.start, kept.stop);
    if (!is_whole)
      kept_parts.push_back(
          fmt::format("{} {} to {}", axis == 0 ? "rows" : "columns", kept.start, kept.stop - 1));
    if (is_reversed) phrases.emplace_back(axis == 0 ? "flip upside down" : "flip left to right");
  }

  void widen(int axis, Index before, Index after) {
    auto& held = padding[axis == 0 ? 'h' : 'w'];
    held = {held.first + before, held.second + after};
  }

  void take_channels(const Dims& order, Index extent, Index wanted) {
    const bool is_reversed = order.size() > 1 && order[0] > order[1];
    if (!is_reversed && wanted == extent) return;
    index['c'] = is_reversed ? fmt::format("{}::-1", wanted == extent ? "" : std::to_string(order[0]))
                             : fmt::format("{}:{}", order[0], order[0] + wanted);
    if (wanted < extent)
      kept_parts.push_back(wanted == 1 ? fmt::format("channel {}", order[0])
                                       : fmt::format("the first {} channels", wanted));
    if (is_reversed) phrases.emplace_back("reverse the channels (RGB and BGR)");
  }

  Recipe slice(const std::string& letters) const {
    Lines parts;
    for (const char letter : letters) parts.push_back(index.contains(letter) ? index.at(letter) : ":");
    while (!parts.empty() && parts.back() == ":") parts.pop_back();
    Lines all = phrases;
    if (!kept_parts.empty()) all.insert(all.begin(), "keep " + listed(kept_parts));
    return parts.empty() ? Recipe() : Recipe{slicing_move(parts, join(all, ", and "))};
  }

  std::optional<Border> border(const std::string& letters, const std::vector<double>& colour) const {
    Border border{.values = colour};
    for (const char letter : letters) {
      border.before.push_back(padding.contains(letter) ? padding.at(letter).first : 0);
      border.after.push_back(padding.contains(letter) ? padding.at(letter).second : 0);
    }
    return std::ranges::max(border.before) + std::ranges::max(border.after) > 0 ? std::optional(border)
                                                                                : std::nullopt;
  }
};

// The order that gives the observed one, with axes of length 1 where they are usual.
Dims order_towards(const std::string& letters, const std::string& observed) {
  std::string wanted = observed;
  if (letters.find('c') != std::string::npos && wanted.find('c') == std::string::npos)
    wanted.insert(letters.back() == 'c' ? wanted.size() : wanted.find_first_of("hw"), "c");
  if (letters.find('n') != std::string::npos && wanted.find('n') == std::string::npos) wanted.insert(0, "n");
  Dims order;
  for (const char letter : wanted) order.push_back(static_cast<Index>(letters.find(letter)));
  return order;
}

// The border's colour as it was before the resize and any scaling.
Recipe early_padding(const Border& border, const ResizeFit& fit, const Tensor& input, Layout layout) {
  std::vector<double> colour;
  for (std::size_t c = 0; c < fit.lines.size(); ++c) {
    const LineFit& line = fit.lines[c];
    const double value = (border.values[c] - line.shift()) / line.slope;
    const bool is_zero = std::abs(value) < 1e-3 * std::sqrt(line.squares_in / line.count);
    colour.push_back(is_floating(input.dtype()) ? (is_zero ? 0 : rounded_to_digits(value, 5))
                                                : std::round(value) + 0.0);
  }
  if (std::ranges::count(colour, colour[0]) == std::ssize(colour))
    return padding_moves(border.before, border.after, colour[0]);
  // A pad has one value, so the colour is taken out before it, and put back after.
  Recipe steps = scaling_moves({1, colour}, layout) + padding_moves(border.before, border.after, 0);
  for (double& value : colour) value = -value;
  steps = steps + scaling_moves({1, colour}, layout);
  if (!is_floating(input.dtype())) steps.push_back(casting_move(input.dtype()));
  return steps;
}

Move resizing_move(const ResizeSetting& setting, Arguments arguments, const std::string& what) {
  const std::string phrase =
      fmt::format("resize {}to {} with {}", what, replace_all(arguments.at("size"), ",", "×"),
                  setting_text(setting.options));
  arguments.insert(setting.arguments.begin(), setting.arguments.end());
  return {&op_named("resize"), arguments, phrase, {}, true};
}

// Libraries work out positions in float32, which a steep edge turns into an error of the value.
Tolerance float_resize_tolerance(const Tensor& input, Index longest, const Context& context) {
  const Statistics values = statistics_of(input, context);
  const double narrow = size_of(input.dtype()) == 2 && is_floating(input.dtype()) ? 0x1p-9 : 0;
  return {1e-5 + narrow, (values.hi - values.lo) * std::max(1e-5, 1.5e-7 * static_cast<double>(longest))};
}

bool moves_values(const ResizeSetting& setting) {
  return setting.options.method <= ResizeMethod::nearest_exact;
}

// What turns floats that hold a photo's levels back into uint8, if they do.
std::optional<Recipe> back_to_uint8(const Tensor& input) {
  const std::vector<double> some =
      read_operands(input, {0, std::min<Index>(input.size(), 500), std::max<Index>(1, input.size() / 500)});
  for (const double factor : is_floating(input.dtype()) ? std::vector{1.0, 255.0} : std::vector<double>()) {
    const auto is_level = [&](double value) {
      return std::abs(value * factor - std::clamp(std::round(value * factor), 0.0, 255.0)) < 1e-4;
    };
    if (std::ranges::all_of(some, is_level))
      return scaling_moves({1 / factor}, std::nullopt) + Recipe{casting_move(DType::uint8)};
  }
  return std::nullopt;
}

class TrialMaker {
 public:
  // The border is padding as far as it lies outside the image, or else throughout.
  TrialMaker(const ResizeFit& fit, const ImageReading& reading, const Tensor& input, bool pads_whole_border)
      : fit_(fit),
        reading_(reading),
        input_(input),
        images_(image_geometry(input.spec().shape, reading.layout)) {
    const Geometry& geometry = fit.geometry;
    for (int axis = 0; axis < 2; ++axis) {
      const AxisPlan& plan = geometry.axes[axis];
      const Index extent = axis == 0 ? images_.height : images_.width;
      const bool is_mirrored = plan.is_flipped && geometry.flips_first;
      const auto in_source = [&](Index start, Index length) {
        return is_mirrored ? Range{extent - start - length, extent - start} : Range{start, start + length};
      };
      const Range kept = pads_whole_border ? reading.inner[axis] : Range{0, reading.size[axis]};
      const Index offset =
          plan.offset + (plan.is_flipped && !is_mirrored ? reading.size[axis] - kept.stop : kept.start);
      if (geometry.resizes()) {
        before_.take(axis, in_source(plan.start, plan.length), extent, is_mirrored);
        after_.take(axis, {offset, offset + kept.size()}, plan.outputs, plan.is_flipped && !is_mirrored);
      } else {
        after_.take(axis, in_source(plan.start + offset, kept.size()), extent, plan.is_flipped);
      }
      after_.widen(axis, kept.start, reading.size[axis] - kept.stop);
    }
    // It joins a slice that is there anyway.
    const bool is_early = before_.border("hw", {}) || (!before_.index.empty() && after_.index.empty());
    (is_early ? before_ : after_).take_channels(fit.channels, images_.channels, reading.channels);
  }

  std::vector<Trial> trials(const Context& context) const {
    const std::string own = name_of(reading_.layout);
    if (!fit_.geometry.resizes()) return {ended({.layout = reading_.layout, .kind = "plain"})};
    Recipe start = before_.slice(own);
    if (const std::optional<Border> border = before_.border(own, reading_.border))
      start = start + early_padding(*border, fit_, input_, reading_.layout);
    const auto& [down, across] = fit_.geometry.axes;
    const Recipe resize = {resizing_move(
        *fit_.setting, {{"size", fmt::format("{},{}", down.outputs, across.outputs)}, {"layout", own}}, "")};
    const Trial blank{
        .layout = images_.channels_first ? Layout::nchw : Layout::nhwc,
        .oddness = fit_.setting->options.convention <= ResizeConvention::tf2 ? 1 : 1.15,
        .kind = fit_.setting->arguments.at("convention") + (before_.border(own, {}) ? " after padding" : "")};
    std::vector<Trial> all;
    const auto add = [&](const Recipe& steps, Tolerance tolerance, double tie_reach = 0,
                         const Recipe& unrounded = {}) {
      Trial trial = blank;
      std::tie(trial.steps, trial.tolerance, trial.tie_reach, trial.unrounded) =
          std::tie(steps, tolerance, tie_reach, unrounded);
      all.push_back(ended(trial));
    };
    if (moves_values(*fit_.setting)) {
      add(start + resize, {});
      return all;
    }
    const Tolerance in_floats = float_resize_tolerance(
        input_, std::max({down.length, across.length, down.outputs, across.outputs}), context);
    const bool has_own_uint8 = resized_type(fit_.setting->options, DType::uint8) == DType::uint8;
    const bool is_photo = input_.dtype() == DType::uint8;
    const Recipe as_floats =
        start + (is_photo && has_own_uint8 ? Recipe{casting_move(DType::float32)} : Recipe()) + resize;
    const std::optional<Recipe> as_photo = is_photo ? Recipe() : back_to_uint8(input_);
    if (reading_.has_few_values && has_own_uint8 && as_photo) {
      const Recipe widened = start + *as_photo + Recipe{casting_move(DType::float32)} + resize +
                             Recipe{casting_move(DType::uint8)};
      add(start + *as_photo + resize, {}, own_tie_reach(), widened);
    }
    add(as_floats, in_floats);
    // Unrounded values come nearer to noisy ones, even where those were plainly rounded.
    if (reading_.has_few_values) all.back().oddness *= 2;
    for (const bool truncates :
         reading_.has_few_values&& is_photo ? std::vector{false, true} : std::vector<bool>())
      add(as_floats + Recipe{casting_move(DType::uint8, truncates)}, {},
          in_floats.atol + 255 * in_floats.rtol);
    return all;
  }

 private:
  // OpenCV's other methods work with short weights, and PyTorch's area in floats; the rest are bit for bit.
  double own_tie_reach() const {
    const ResizeOptions& options = fit_.setting->options;
    if (options.method == ResizeMethod::area)
      return options.convention == ResizeConvention::pillow ? 0 : 0.02;
    return options.convention == ResizeConvention::opencv && options.method != ResizeMethod::linear ? 0.45
                                                                                                    : 0;
  }

  Trial ended(Trial trial) const {
    const std::string letters = name_of(trial.layout.value());
    trial.steps = trial.steps + after_.slice(letters);
    if (!trial.unrounded.empty()) trial.unrounded = trial.unrounded + after_.slice(letters);
    trial.border = after_.border(letters, reading_.border);
    trial.order = order_towards(letters, reading_.observed);
    return trial;
  }

  const ResizeFit& fit_;
  const ImageReading& reading_;
  const Tensor& input_;
  ImageGeometry images_;
  Cut before_;
  Cut after_;
};

}  // namespace

std::vector<Trial> image_trials(const ResizeFit& fit, const ImageReading& reading, const Tensor& input,
                                const Context& context) {
  std::vector<Trial> trials = TrialMaker(fit, reading, input, false).trials(context);
  if (!reading.border.empty())
    std::ranges::copy(TrialMaker(fit, reading, input, true).trials(context), std::back_inserter(trials));
  return trials;
}

Trial lone_resize_trial(const ResizeSetting& setting, const Arguments& arguments, const Tensor& input,
                        const Context& context) {
  const std::string what = fmt::format("the grid of {} tokens ", replace_all(arguments.at("grid"), ",", "×"));
  return {.steps = {resizing_move(setting, arguments, what)},
          .tolerance = moves_values(setting) ? Tolerance() : float_resize_tolerance(input, 100, context),
          .kind = setting.arguments.at("convention")};
}

}  // namespace fovea
