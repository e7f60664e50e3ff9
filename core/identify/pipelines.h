#pragma once

#include "core/identify/jury.h"

namespace fovea {

/// Looks for a resize with crops, flips and padding around it, or for those alone, on images and on tokens.
/// `fixed` are parameters of the resize.
void try_pipelines(Jury& jury, const Tensor& input, const Arguments& fixed, const Context& context);

}  // namespace fovea
