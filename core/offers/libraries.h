#pragma once

#include <functional>

#include "core/op/call.h"

namespace fovea {

/// Of an op that several libraries have, each in its own way.
struct LibrariesOffer {
  std::string parameter;  ///< Its choices are the libraries.
  /// The same call on its first image alone.
  std::function<Call(const Call&)> on_first_image;
  /// The result of such a call as one image, with three axes.
  std::function<Tensor(const Call&, const Tensor& output)> as_image;
};

}  // namespace fovea
