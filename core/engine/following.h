#pragma once

#include "core/engine/workspace.h"

namespace fovea {

/// Brings each gradient step that follows a forward step in line with it. One whose own copy of an input or
/// parameter has been edited since `before` stops following.
void follow_forward_steps(Workspace& workspace, const Workspace& before);

}  // namespace fovea
