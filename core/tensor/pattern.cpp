#include "core/tensor/pattern.h"

#include <fmt/format.h>

#include <numeric>

#include "core/base/error.h"
#include "core/base/philox.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

double index_parity(const Dims& dims, Index flat) {
  Index sum = 0;
  for (auto dim = dims.rbegin(); dim != dims.rend(); flat /= *dim++) sum += flat % *dim;
  return static_cast<double>(sum % 2);
}

}  // namespace

std::string name_of(PatternKind kind) {
  constexpr std::array kNames = {"ramp", "checkerboard", "impulse", "ones", "random"};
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
  const auto value_at = [&](Index flat) -> double {
    switch (pattern.kind) {
      case PatternKind::ramp: return static_cast<double>(flat);
      case PatternKind::checkerboard: return index_parity(pattern.dims, flat);
      case PatternKind::impulse: return flat == impulse ? 1 : 0;
      case PatternKind::random: return normal_at<float>(stream, flat);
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
