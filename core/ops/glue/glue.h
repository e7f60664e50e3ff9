#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

// The steps around a resize that make up a model's preprocessing.
namespace fovea {

struct SliceOptions {
  std::string index;  ///< As between NumPy's brackets: ":,16:240,...,::-1".
};

struct ReshapeOptions {
  Dims shape;
};

struct TransposeOptions {
  Dims axes;
};

struct PadOptions {
  Dims before;
  Dims after;
  double value = 0;
};

enum class CastRounding { toward_zero, nearest };

struct CastOptions {
  DType dtype = DType::float32;
  CastRounding rounding = CastRounding::toward_zero;
};

struct NormalizeOptions {
  double divisor = 1;
  std::vector<double> mean = {0};
  std::vector<double> std = {1};
  std::optional<Layout> layout;
};

Tensor slice(const Tensor& input, const SliceOptions& options, const Context& context = {});
Tensor reshape(const Tensor& input, const ReshapeOptions& options, const Context& context = {});
Tensor transpose(const Tensor& input, const TransposeOptions& options, const Context& context = {});
Tensor pad(const Tensor& input, const PadOptions& options, const Context& context = {});
Tensor cast(const Tensor& input, const CastOptions& options, const Context& context = {});
Tensor normalize(const Tensor& input, const NormalizeOptions& options, const Context& context = {});

}  // namespace fovea
