#pragma once

#include "ui/document/session.h"

// Giving a glimpse step its locations from a tensor or table.
namespace fovea::ui {

/// Adds a step of this op, or else of the first that has a placement, if it can take the node. Gives the
/// step, or else the node.
NodeId add_glimpse_step(Workspace& workspace, NodeId images, const Op* op = nullptr);

bool has_pairs(const Spec& spec);
/// The first op whose places are shaped like this tensor; null if none's are.
const Op* op_placed_by(const Spec& spec);

/// The readings under which the step could take these locations; none if it has no placement.
std::vector<PathAxes> readings_for(const Document& document, NodeId step, const Spec& locations);

/// Takes three or four grey images for a batch rather than for the colours of one, if only that suits the
/// locations.
void suit_layout(Step& step, const Spec& data, const Spec& locations);

/// Why no reading suits these locations, if none does.
std::optional<Error> misfit_of(const std::string& name, const Spec& locations, const Placing& placing);

/// What the user has said of how to read locations.
struct StatedReading {
  std::optional<PathAxes> axes;
  std::optional<bool> x_first;
  Arguments arguments;
};

/// Makes the step read its places from `source`, and shows the path. Where two readings fit it shows the
/// likelier and asks, and where none does it gives the reason.
std::optional<Error> use_locations(Session& session, NodeId step, NodeId source,
                                   const StatedReading& stated = {});

/// Gives loaded tensors new values, and reads locations anew where their shape has outgrown a step's reading.
void refresh_tensors(Session& session, const std::vector<LoadedTensor>& fresh);

}  // namespace fovea::ui
