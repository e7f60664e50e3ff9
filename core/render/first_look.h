#pragma once

#include "core/render/arrangement.h"

namespace fovea {

/// The axes under which a tensor is likeliest to make sense. Unlike `guess_arrangement` it knows a model's
/// weights, features, attention and tokens, which it tells apart by a few thousand of their values.
Arrangement first_arrangement(const Tensor& tensor);

/// Tokens that are the patches of an image, row by row, after `prefix` others.
struct PatchGrid {
  Index prefix = 0;
  Index rows = 0;
  Index columns = 0;
};

/// For `[T,C]` or `[N,T,C]`: the grid in which tokens are most like those above them. Nothing if none fits.
std::optional<PatchGrid> patch_grid_of(const Tensor& tokens);

}  // namespace fovea
