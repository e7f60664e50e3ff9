#pragma once

#include "core/sampling/taps.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/divisor.h"

namespace fovea::gpu {

/// An axis's taps, as a kernel reads them.
struct DeviceTaps {
  const Tap* taps;
  const Index* starts;

  FOVEA_DEVICE Range of(Index output) const { return {load(starts + output), load(starts + output + 1)}; }
  FOVEA_DEVICE Tap operator()(Index i) const { return load(taps + i); }
};

/// Holds them on the device.
struct UploadedTaps {
  DeviceArray<Tap> taps;
  DeviceArray<Index> starts;

  explicit UploadedTaps(const AxisTaps& axis) : taps(uploaded(axis.taps)), starts(uploaded(axis.starts)) {}
  DeviceTaps view() const { return {taps.data(), starts.data()}; }
};

/// `ImageGeometry::pixel` without a division.
class PixelFinder {
 public:
  explicit PixelFinder(const ImageGeometry& images)
      : depth_(images.x_stride()),
        width_(images.width),
        height_(images.height),
        planes_(images.channels_first ? images.channels : 1) {}

  FOVEA_DEVICE Pixel operator()(Index flat) const {
    const Division pixel = depth_.divide(flat);
    const Division row = width_.divide(pixel.quotient);
    const Division plane = height_.divide(row.quotient);
    const Division image = planes_.divide(plane.quotient);
    return {image.quotient, plane.remainder, row.remainder, pixel.remainder + image.remainder};
  }

 private:
  Divisor depth_;
  Divisor width_;
  Divisor height_;
  Divisor planes_;
};

}  // namespace fovea::gpu
