#include "core/placement/padding.h"

#include <cmath>
#include <cstring>

#include "core/op/gradient.h"
#include "core/op/run.h"
#include "core/placement/places.h"

namespace fovea {

bool is_padding(const Place& place, const Placing& placing) {
  return std::all_of(place.begin(), place.begin() + placing.width(),
                     [](float number) { return std::isnan(number); });
}

void mask_padding(Call& call) {
  const int input = places_input(*call.op);
  if (input < 0 || !is_floating(call.inputs[input].dtype())) return;
  const Tensor places = call.inputs[input];
  const Placing placing = placing_of(static_cast<const Signature&>(call));
  if (placing.names_images || placing.per_image < 2) return;
  std::vector<bool> padded;
  for (Index stop = placing.per_image; stop <= placing.count(); stop += placing.per_image) {
    for (Index i = stop - 1;
         i >= stop - placing.per_image && is_padding(place_at(places, placing, i), placing); --i) {
      padded.resize(placing.count());
      padded[i] = true;
    }
  }
  if (padded.empty()) return;
  call.inputs[input] = with_blocks_zeroed(places, padded);
  if (call.op->forward.empty()) {
    call.blank = std::make_shared<std::vector<bool>>(std::move(padded));
  } else {
    Tensor& upstream = call.inputs[upstream_input(*call.op)];
    upstream = with_blocks_zeroed(upstream, padded);
  }
}

}  // namespace fovea
