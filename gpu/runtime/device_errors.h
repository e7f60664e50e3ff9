#pragma once

#include "core/base/error.h"

// Apart from `device.h`, since nvcc cannot read the fmt that `Error` brings with it.
namespace fovea::gpu {

class OutOfDeviceMemory : public Error {
 public:
  using Error::Error;
};

/// Every later call to the device would fail too.
class DeviceLost : public Error {
 public:
  using Error::Error;
};

}  // namespace fovea::gpu
