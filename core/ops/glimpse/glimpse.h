#pragma once

#include <array>
#include <optional>

#include "core/base/context.h"
#include "core/ops/glimpse/glimpse_math.h"
#include "core/tensor/tensor.h"

namespace fovea {

struct GlimpseOptions {
  std::array<Index, 2> size{};
  Convention convention = Convention::tf1;
  bool normalized = true;
  bool centered = true;
  std::optional<Noise> noise;
  std::array<Index, 2> seed{};
  std::optional<Layout> layout;
};

struct RetinaOptions {
  std::array<Index, 2> size{};
  Index scales = 3;
  Convention convention = Convention::tf1;
  bool normalized = true;
  bool centered = true;
  std::optional<Noise> noise;
  std::array<Index, 2> seed{};
  std::optional<Layout> layout;
};

Tensor extract_glimpse(const Tensor& input, const Tensor& offsets, const GlimpseOptions& options,
                       const Context& context = {});
Tensor extract_glimpse_grad(const Tensor& input, const Tensor& offsets, const Tensor& grad,
                            const GlimpseOptions& options, const Context& context = {});
Tensor retina(const Tensor& input, const Tensor& offsets, const RetinaOptions& options,
              const Context& context = {});

}  // namespace fovea
