#pragma once

#include <filesystem>

#include "core/base/context.h"
#include "core/base/text.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// Whether the file is an image by its content or, if that is damaged, by its name.
bool is_image_file(const std::filesystem::path& path);

/// A folder's images, or its `.npy` files if those are more, with 2.png before 10.png. Hidden files are left
/// out.
Lines batch_files(const std::filesystem::path& folder);

/// Joins images along their first axis, and stacks other tensors along a new one. All must be alike.
Tensor load_batch(const Lines& files, const Context& context);

}  // namespace fovea
