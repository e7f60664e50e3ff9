#include "core/tensor/pattern.h"

#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include <cmath>
#include "core/base/error.h"
#include "core/base/philox.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

double index_parity(const Dims& dims, Index flat) {
  Index sum = 0;
  for (auto dim = dims.rbegin(); dim != dims.rend(); flat /= *dim++) sum += flat % *dim;
  return static_cast<double>(sum % 2);
}

// Circles about the middle of each image.
class Circles {
 public:
  explicit Circles(const Dims& dims) {
    const Spec innermost{.shape = Shape({dims.end() - std::min<Index>(4, std::ssize(dims)), dims.end()})};
    const std::optional<Layout> layout = guess_layout(innermost);
    images_ = layout ? image_geometry(innermost.shape, *layout) : ImageGeometry{1, 1, element_count(dims), 1};
  }

  // Its frequency rises from 0 to the most that pixels can hold, at the ends of the longer side.
  double zone_plate(Index flat) const {
    const double radius = radius_of(flat);
    return 0.5 + 0.5 * std::cos(std::numbers::pi * radius * radius /
                                static_cast<double>(std::max(images_.height, images_.width)));
  }

  double ring(Index flat) const {
    const Index side = images_.height == 1 ? images_.width : std::min(images_.height, images_.width);
    return std::abs(radius_of(flat) - 0.375 * static_cast<double>(side)) <= 0.5 ? 1 : 0;
  }

 private:
  double radius_of(Index flat) const {
    const Pixel at = images_.pixel(flat);
    return std::hypot(static_cast<double>(2 * at.y + 1 - images_.height),
                      static_cast<double>(2 * at.x + 1 - images_.width)) /
           2;
  }

  ImageGeometry images_;
};

}  // namespace

std::string name_of(PatternKind kind) {
  constexpr std::array kNames = {"ramp", "checkerboard", "impulse", "ones", "random", "zone_plate", "ring"};
  return kNames[static_cast<std::size_t>(kind)];
}

Spec spec_of(const Pattern& pattern) {
  const double count =
      std::accumulate(pattern.dims.begin(), pattern.dims.end(), 1.0, std::multiplies<double>());
  const bool long_ramp = pattern.kind == PatternKind::ramp && count > 0x1p24;
  return {long_ramp ? DType::float64 : DType::float32, Shape(pattern.dims)};
}

Dims impulse_index(const Dims& dims) {
  Dims middle = dims;
  for (Index& position : middle) position /= 2;
  return middle;
}

Tensor make_pattern(const Pattern& pattern, const Context& context) {
  TensorBuilder out(spec_of(pattern), name_of(pattern.kind));
  const Index impulse = flat_index(pattern.dims, impulse_index(pattern.dims));
  const Stream stream = make_stream(0, 0);
  const Circles circles(pattern.dims);
  const auto value_at = [&](Index flat) -> double {
    switch (pattern.kind) {
      case PatternKind::ramp: return static_cast<double>(flat);
      case PatternKind::checkerboard: return index_parity(pattern.dims, flat);
      case PatternKind::impulse: return flat == impulse ? 1 : 0;
      case PatternKind::random: return normal_at<float>(stream, flat);
      case PatternKind::zone_plate: return circles.zone_plate(flat);
      case PatternKind::ring: return circles.ring(flat);
      case PatternKind::ones: break;
    }
    return 1;
  };
  context.for_chunks(out.size(), kChunkElements, [&](Range chunk) {
    std::vector<double> values(chunk.size());
    for (Index i = 0; i < chunk.size(); ++i) values[i] = value_at(chunk.start + i);
    write_values(out, {chunk.start, chunk.size()}, values.data());
  });
  return out.finish();
}

std::string pattern_text(const Pattern& pattern) {
  return fmt::format("@{}:{}", name_of(pattern.kind), fmt::join(pattern.dims, ","));
}

std::optional<Pattern> parse_pattern(std::string_view text) {
  for (const PatternKind kind : kAllPatternKinds) {
    const std::string prefix = pattern_text({kind, {}});
    if (!text.starts_with(prefix)) continue;
    const Shape shape = Shape::parse(text.substr(prefix.size()), text);
    if (!shape.is_known()) refuse(text, "a pattern needs every dimension, as in {}3,4", prefix);
    return Pattern{kind, shape.dims()};
  }
  return std::nullopt;
}

}  // namespace fovea
