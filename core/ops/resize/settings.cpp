#include "core/ops/resize/settings.h"

#include <set>

#include "core/base/error.h"
#include "core/op/op.h"
#include "core/op/run.h"
#include "core/ops/resize/parameters.h"
#include "core/ops/resize/resize_plan.h"

namespace fovea {
namespace {

Arguments setting_arguments(const ResizeOptions& options) {
  static const std::vector<Param> kParams = resize_params();
  Arguments arguments;
  for (const Param& param : kParams) {
    const std::optional<std::string> text = param.write(options);
    if (text && param.name != "size" && param.name != "layout" && param.name != "grid")
      arguments[param.name] = *text;
  }
  return arguments;
}

std::optional<ResizeOptions> settled(ResizeOptions options) {
  try {
    settle_convention(options);
    return options;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Only a parameter that has a default has a use.
template <class Value>
void vary(std::vector<ResizeOptions>& all, std::optional<Value> ResizeOptions::*field,
          const std::vector<Value>& values) {
  for (ResizeOptions options : std::vector(all)) {
    const std::optional<Value> usual = options.*field;
    for (const Value value : usual ? values : std::vector<Value>()) {
      options.*field = value;
      if (value != usual && settled(options)) all.push_back(options);
    }
  }
}

std::vector<ResizeSetting> list_settings() {
  using enum ResizeCoordinates;
  using enum NearestRounding;
  std::vector<ResizeOptions> all;
  for (int convention = 0; convention <= static_cast<int>(ResizeConvention::onnx); ++convention) {
    for (int method = 0; method <= static_cast<int>(ResizeMethod::lanczos); ++method) {
      if (const auto options = settled({.convention = static_cast<ResizeConvention>(convention),
                                        .method = static_cast<ResizeMethod>(method)}))
        all.push_back(*options);
    }
  }
  vary(all, &ResizeOptions::antialias, {false, true});
  vary(all, &ResizeOptions::coordinates, {half_pixel, asymmetric, align_corners, pytorch_half_pixel});
  vary(all, &ResizeOptions::rounding, {floor, round_prefer_floor, round_prefer_ceil, ceil});
  vary(all, &ResizeOptions::cubic_a, {-0.75, -0.5});
  vary(all, &ResizeOptions::exclude_outside, {false, true});
  std::vector<ResizeSetting> settings;
  settings.reserve(all.size());
  for (const ResizeOptions& options : all) settings.push_back({options, setting_arguments(options)});
  return settings;
}

bool have_equal_taps(const AxisTaps& a, const AxisTaps& b) {
  // Positions in float32 and float64 part by this much.
  const double reach = 2e-7 * static_cast<double>(std::max<Index>(a.inputs, 10));
  for (Index output = 0; output < a.outputs(); ++output) {
    std::map<Index, double> gaps;
    for (const Tap& tap : a.of(output)) gaps[tap.source] += tap.weight;
    for (const Tap& tap : b.of(output)) gaps[tap.source] -= tap.weight;
    if (std::ranges::any_of(gaps, [&](const auto& gap) { return std::abs(gap.second) > reach; }))
      return false;
  }
  return true;
}

bool sum_alike(const Separable& a, const Separable& b) {
  return a.arithmetic == b.arithmetic && a.across_pass.shift == b.across_pass.shift &&
         have_equal_taps(a.across, b.across) && have_equal_taps(a.down, b.down);
}

}  // namespace

const std::vector<ResizeSetting>& all_resize_settings() {
  static const std::vector<ResizeSetting> kSettings = list_settings();
  return kSettings;
}

std::string setting_text(const ResizeOptions& options) {
  constexpr std::array kOwners = {"Pillow's",       "OpenCV's", "PyTorch's", "TensorFlow 2's",
                                  "TensorFlow 1's", "JAX's",    "ONNX's"};
  const Arguments usual =
      setting_arguments(settled({.convention = options.convention, .method = options.method}).value());
  Lines changed;
  for (const auto& [name, text] : setting_arguments(options)) {
    if (!usual.contains(name) || usual.at(name) != text) changed.push_back(fmt::format("{}={}", name, text));
  }
  return fmt::format("{} {}{}", kOwners[static_cast<std::size_t>(options.convention)], usual.at("method"),
                     changed.empty() ? "" : " (" + join(changed, ", ") + ")");
}

Lines equal_settings(const Signature& signature) {
  const auto& own = signature.options<ResizeOptions>();
  const auto kind = [](ResizeMethod method) { return std::max(method, ResizeMethod::nearest_exact); };
  const Separable sums = plan_resize(signature).sums;
  std::set<ResizeConvention> found = {own.convention};
  Lines texts;
  for (const ResizeSetting& setting : all_resize_settings()) {
    if (found.contains(setting.options.convention) || kind(setting.options.method) != kind(own.method))
      continue;
    Signature other = signature;
    auto& options = other.options<ResizeOptions>() = setting.options;
    std::tie(options.size, options.layout, options.grid) = std::tie(own.size, own.layout, own.grid);
    other.output.dtype = resized_type(options, signature.spec(0).dtype);
    if (other.output.dtype != signature.output.dtype || !sum_alike(sums, plan_resize(other).sums)) continue;
    found.insert(options.convention);
    texts.push_back(setting_text(options));
  }
  return texts;
}

}  // namespace fovea
