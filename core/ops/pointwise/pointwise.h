#pragma once

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

Tensor softsign(const Tensor& features, const Context& context = {});
Tensor softsign_grad(const Tensor& gradients, const Tensor& features, const Context& context = {});
Tensor l2_loss(const Tensor& t, const Context& context = {});

}  // namespace fovea
