#pragma once

#include "ui/document/locating.h"

// Tensors that belong with an image: locations, boxes, thetas, grids, attention weights and maps.
namespace fovea::ui {

/// How many images a tensor holds; 0 if it does not look like any.
Index images_in(const Spec& spec);
/// The images that a node is, looks at, or is laid over; 0 if there are none.
NodeId images_behind(const Session& session, NodeId node);

/// Whether it could hardly be anything else, once it has come together with images. Any map could.
bool is_surely_companion(const Tensor& tensor);

struct Companion {
  QString role;  ///< "locations".

  std::function<std::optional<Error>()> use;
};

/// What a loaded tensor could be to the images behind `target`. A step there takes it if it can.
std::optional<Companion> companion_of(Session& session, NodeId target, NodeId tensor);

/// Adds a step that lays the weights' attention over the images, or changes the one that does.
std::optional<Error> show_attention(Session& session, NodeId images, NodeId weights,
                                    const Arguments& arguments = {});
void lay_over_images(Session& session, NodeId map, NodeId images);

}  // namespace fovea::ui
