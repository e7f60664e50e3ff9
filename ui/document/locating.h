#pragma once

#include "ui/document/session.h"

// Giving a glimpse step its locations from a tensor or table.
namespace fovea::ui {

/// Adds a step of an op that has windows, if it can take this node. Gives the step, or else the node.
NodeId add_glimpse_step(Workspace& workspace, NodeId images);

/// The readings under which the step could take these locations; none if it has no windows.
std::vector<PathAxes> readings_for(const Document& document, NodeId step, const Spec& locations);

/// Why no reading suits these locations, if none does.
std::optional<Error> misfit_of(const std::string& name, const Spec& locations, Index images);

/// Makes the step read its offsets from `source`, and shows the path. Asks where two readings fit, and gives
/// the reason where none does.
std::optional<Error> use_locations(Session& session, NodeId step, NodeId source);

}  // namespace fovea::ui
