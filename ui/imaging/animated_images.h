#pragma once

#include <filesystem>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

// Through giflib and libwebp, since Qt's readers round blended frames and pass over damage. Both give uint8
// `[frames,H,W,C]`, with alpha only if some pixel is not opaque.
namespace fovea::ui {

Tensor read_gif(const std::filesystem::path& path, const Context& context);

bool is_animated_webp(const std::filesystem::path& path);
Tensor read_animated_webp(const std::filesystem::path& path, const Context& context);

}  // namespace fovea::ui
