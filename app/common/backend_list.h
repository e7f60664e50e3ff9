#pragma once

#include <string_view>
#include <vector>

#include "core/op/backend.h"

namespace fovea {

/// Every backend of the program, whether or not it can run here.
std::vector<const Backend*> all_backends();

/// Refuses one that is unknown or cannot run: falling back in silence would fake a perfect comparison.
const Backend& usable_backend(std::string_view name);

}  // namespace fovea
