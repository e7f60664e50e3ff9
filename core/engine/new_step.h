#pragma once

#include "core/engine/workspace.h"
#include "core/render/first_look.h"

namespace fovea {

/// A step that works: on `current` if the op can take it, otherwise on the op's trial data. A gradient op
/// added to its own forward step takes that step's inputs and parameters, and so does one glimpse op added to
/// another.
Step new_step(const Workspace& workspace, const Op& op, NodeId current);

/// Both give the last step that they add.
NodeId add_slice(Workspace& workspace, NodeId node, const std::string& index);
/// Lays tokens of these dimensions out as `[N,h,w,C]`.
NodeId add_patch_grid(Workspace& workspace, NodeId tokens, const Dims& dims, const PatchGrid& grid);

/// The step with one input bound anew. Only the parameters that do not suit new data start afresh.
Step with_input(const Workspace& workspace, const Step& step, int input, const Binding& binding);

/// The step with one parameter changed and the others brought in line. With `keep_footprints`, its `places`
/// are converted so that their footprints stay where they are.
Step with_argument(const Workspace& workspace, Step step, const std::string& name, const std::string& text,
                   const Tensor& places, bool keep_footprints);

/// The step with edited places, which it keeps laid out as its locations were. `image` is the one edited.
Step with_places(const StepPlan& plan, Step step, const Tensor& places, const Placing& placing, Index image);

}  // namespace fovea
