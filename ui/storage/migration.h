#pragma once

#include "core/engine/workspace.h"

// Format 1 stored no reading of a source, since Fovea 0.2 had one reading of each. These give its workspaces
// the same numbers.
namespace fovea::ui {

/// What a workspace of format 1 keeps as it was read then, although there is now another reading.
struct OldReadings {
  std::vector<NodeId> sources;         ///< With choices in their reading.
  std::vector<NodeId> first_arrays;    ///< Of a `.npy` file that has more.
  std::vector<NodeId> paired_in_turn;  ///< Steps whose table names images that are not matched by name.

  Lines notes(const Workspace& workspace) const;
};

/// Before its sources are read.
OldReadings assume_old_readings(Workspace& workspace, const Context& context);
/// After they have been.
void settle_old_readings(Workspace& workspace, OldReadings& old);

}  // namespace fovea::ui
