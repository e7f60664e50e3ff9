#pragma once

#include "ui/document/session.h"

namespace fovea::ui {

/// The parameters of the steps in a figure: what tells each from the others, and what they share.
struct Captions {
  QStringList headings;  ///< One a node.
  QString shared;
};

/// A `swept` parameter always goes into the headings, and so does the present step of a path.
Captions captions_for(const Session& session, const std::vector<NodeId>& nodes, const std::string& swept,
                      const QStringList& remarks);

}  // namespace fovea::ui
