#pragma once

#include <array>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

struct RandomOptions {
  Dims shape;
  std::array<Index, 2> seed{};
  DType dtype = DType::float32;
};

enum class Algorithm { inverse_cdf, gumbel };

struct MultinomialOptions {
  Index num_samples = 0;
  std::array<Index, 2> seed{};
  DType output_dtype = DType::int64;
  Algorithm algorithm = Algorithm::inverse_cdf;
};

Tensor stateless_random_uniform(const RandomOptions& options, const Context& context = {});
Tensor stateless_random_normal(const RandomOptions& options, const Context& context = {});
Tensor stateless_truncated_normal(const RandomOptions& options, const Context& context = {});
Tensor stateless_multinomial(const Tensor& logits, const MultinomialOptions& options,
                             const Context& context = {});

}  // namespace fovea
