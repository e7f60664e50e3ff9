#pragma once

#include "core/engine/workspace.h"
#include "core/offers/python_code.h"

namespace fovea {

/// One script that leaves the last step's result in `output`. An earlier step that the framework lacks is
/// read from a file.
std::string python_snippet(const Workspace& workspace, const Plans& plans,
                           const std::vector<const Step*>& steps, Dialect dialect);

}  // namespace fovea
