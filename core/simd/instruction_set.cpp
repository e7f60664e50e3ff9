#include "core/simd/instruction_set.h"

#include <hwy/targets.h>

namespace fovea::simd {

std::string instruction_set() {
  const std::int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
  const std::int64_t best = usable & -usable;
  if (best == HWY_AVX3) return "AVX-512";
  return best == HWY_SCALAR || best == HWY_EMU128 ? "portable" : hwy::TargetName(best);
}

void on_every_instruction_set(const std::function<void()>& work) {
  const auto choose = [](std::int64_t target) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  };
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    choose(target);
    work();
  }
  choose(0);
}

}  // namespace fovea::simd
