#pragma once

#include "core/base/error.h"

namespace fovea::gpu {

/// Apart from `device.h`, since nvcc cannot read the fmt that `Error` brings with it.
class OutOfDeviceMemory : public Error {
 public:
  using Error::Error;
};

}  // namespace fovea::gpu
