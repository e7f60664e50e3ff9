#include "core/ops/glimpse/retina_levels.h"

#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/windows.h"

namespace fovea {

void for_retina_levels(const Call& call, const Context& context,
                       const std::function<void(const RetinaLevel&)>& work) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  std::vector<Window> reach = all_windows(geometry, call.inputs[kOffsets], context);
  for (Index number = 1; number < geometry.scales; ++number) {
    const std::vector<Window> wider = all_windows(geometry.level(number), call.inputs[kOffsets], context);
    for (Index glimpse = 0; glimpse < std::ssize(reach); ++glimpse) {
      if (reach[glimpse].is_inside(geometry.in)) reach[glimpse] = wider[glimpse];
    }
  }
  const FillRanges ranges = fill_ranges(call.inputs[kImages], geometry, reach, context);
  for (Index number = 0; number < geometry.scales; ++number) {
    const GlimpseGeometry wide = geometry.level(number);
    work({number, wide, all_windows(wide, call.inputs[kOffsets], context), Fill(wide, ranges)});
  }
}

}  // namespace fovea
