#pragma once

#include "ui/document/session.h"
#include "ui/live/message.h"

namespace fovea::ui {

/// Adds a message's tensors, or replaces those of the same names in place. The view that it asks for opens
/// only for a new name or a new sender, so that a training loop leaves the user free to look elsewhere.
void show_message(Session& session, const Message& message);

}  // namespace fovea::ui
