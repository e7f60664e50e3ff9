#include "core/tensor/precision.h"

#include <atomic>
#include <bit>
#include <span>

#include <cmath>
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kLeastTelling = 4;

// Sets the flags of the types that lose one of the values, and counts those that are no small whole number.
struct PrecisionSurvey {
  std::atomic<bool> loses_float = false;
  std::atomic<bool> loses_half = false;
  std::atomic<bool> loses_bfloat = false;
  std::atomic<Index> telling = 0;

  void add(std::span<const double> values) {
    Index own = 0;
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      const auto single = static_cast<float>(value);
      if (single != value) return void(loses_float = loses_half = loses_bfloat = true);
      if (!loses_half && Scalar::rounded(DType::float16, value).to_double() != value)
        loses_half.store(true, std::memory_order_relaxed);
      if ((std::bit_cast<std::uint32_t>(single) & 0xffff) != 0)
        loses_bfloat.store(true, std::memory_order_relaxed);
      own += std::abs(value) > 256 || value * 4 != std::trunc(value * 4) ? 1 : 0;
    }
    telling += own;
  }
};

}  // namespace

DType precision_of(const Tensor& tensor, const Context& context) {
  const DType own = tensor.dtype();
  if (!is_floating(own) || size_of(own) == 2) return own;
  PrecisionSurvey survey;
  context.unreported().for_chunks(tensor.size(), kChunkElements, [&](Range chunk) {
    if (survey.loses_half && survey.loses_bfloat && (own == DType::float32 || survey.loses_float)) return;
    Scratch<double> values(chunk.size());
    read_values(tensor, {chunk.start, chunk.size()}, values.data());
    survey.add({values.data(), values.size()});
  });
  if (survey.loses_float || survey.telling < kLeastTelling) return own;
  return !survey.loses_bfloat ? DType::bfloat16 : (!survey.loses_half ? DType::float16 : DType::float32);
}

double rounding_unit(DType dtype) {
  switch (dtype) {
    case DType::bfloat16: return 0x1p-8;
    case DType::float16: return 0x1p-11;
    case DType::float32: return 0x1p-24;
    case DType::float64: return 0x1p-53;
    default: return 0;
  }
}

}  // namespace fovea
