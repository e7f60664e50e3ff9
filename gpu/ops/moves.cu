#include "core/offers/moves.h"
#include "core/ops/resample/periodic.h"
#include "core/ops/resample/periodic_shapes.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/convert.h"
#include "gpu/kernels/gather.h"
#include "gpu/kernels/launch.h"

namespace fovea::gpu {

void launch_move(const Launch& call) {
  gather_on_device(call.signature.op->offer<MovesOffer>()->source_index(call.signature), call.inputs[0],
                   call.out);
}

void launch_periodic_resample_grad(const Launch& call) {
  const PeriodicGeometry geometry = periodic_geometry(call.signature);
  const DeviceTensor floating = as_floating(call.inputs[1]);
  if (is_lossless(geometry))
    return transpose_on_device(inverted(transposition_of(geometry.map(), size_of(floating.dtype)).value()),
                               floating, call.out);
  // Each element collects its own readers, so no two threads add to one place.
  const Floats grad(floating);
  const Floats out(call.out);
  launch_each(call.out.size, [=] FOVEA_LAMBDA(Index flat) {
    double sum = 0;
    geometry.for_readers(flat, [&](Index reader) { sum += grad.at<double>(reader); });
    out.put(flat, sum);
  });
}

Launchers moves_launchers() {
  return {{"periodic_resample", launch_move},
          {"periodic_resample_grad", launch_periodic_resample_grad},
          {"depth_to_space", launch_move},
          {"space_to_depth", launch_move}};
}

}  // namespace fovea::gpu
