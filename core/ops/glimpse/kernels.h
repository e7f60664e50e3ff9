#pragma once

#include "core/op/op.h"
#include "core/ops/glimpse/fill.h"

namespace fovea {

/// The positions of the glimpse ops' inputs.
enum GlimpseInput { kImages, kOffsets, kGlimpseGrad };

void extract_glimpse_reference(const Call& call, TensorBuilder& out, const Context& context);
void extract_glimpse_cpu(const Call& call, TensorBuilder& out, const Context& context);
void extract_glimpse_grad_reference(const Call& call, TensorBuilder& out, const Context& context);
void extract_glimpse_grad_cpu(const Call& call, TensorBuilder& out, const Context& context);
void retina_reference(const Call& call, TensorBuilder& out, const Context& context);
void retina_cpu(const Call& call, TensorBuilder& out, const Context& context);

/// `wide` and `window` are the level's own, and `cell.image` counts glimpses.
RetinaBlock average_block(const Tensor& input, const GlimpseGeometry& wide, const Window& window,
                          const Fill& fill, Index level, Pixel cell);

}  // namespace fovea
