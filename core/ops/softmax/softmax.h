#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

struct SoftmaxOptions {
  std::optional<Index> axis;
};

Tensor softmax(const Tensor& logits, const SoftmaxOptions& options = {}, const Context& context = {});
Tensor log_softmax(const Tensor& logits, const SoftmaxOptions& options = {}, const Context& context = {});
Tensor softmax_grad(const Tensor& logits, const Tensor& grad, const SoftmaxOptions& options = {},
                    const Context& context = {});
Tensor log_softmax_grad(const Tensor& logits, const Tensor& grad, const SoftmaxOptions& options = {},
                        const Context& context = {});

}  // namespace fovea
