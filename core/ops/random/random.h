#pragma once

#include <array>
#include <optional>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

enum class Generator { tf, torch, torch_cuda, numpy, numpy_legacy, jax };

struct RandomOptions {
  Dims shape;
  std::array<Index, 2>
      seed{};  ///< Every generator but tf takes only the first, and numpy reads it as unsigned.
  DType dtype = DType::float32;
  Generator generator = Generator::tf;  ///< The truncated normal has only tf.
  std::optional<Index> card_threads;
  std::string written_seed;  ///< Set by the parser, since the generators differ in what they take.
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
