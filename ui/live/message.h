#pragma once

#include "core/io/streams.h"
#include "ui/document/locating.h"

namespace fovea::ui {

/// What `fovea.show` and `fovea.compare` send: the length of a JSON header as four little-endian bytes, the
/// header, and the values of each tensor that it lists.
struct Message {
  enum class View { tensor, glimpses, comparison, boxes, theta, attention, overlay };

  View view = View::tensor;
  bool is_first = false;  ///< Of its name, from its sender.
  std::vector<std::pair<std::string, Tensor>> tensors;
  Arguments parameters;  ///< For the view's step.
  StatedReading reading;
};

Message read_message(ByteSource& source, const Context& context);

}  // namespace fovea::ui
