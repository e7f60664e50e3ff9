#pragma once

#include <functional>
#include <string>

namespace fovea::simd {

/// The instruction set that the `cpu` backend has chosen: "AVX-512", "AVX2" or "portable".
std::string instruction_set();

/// Runs `work` once on each instruction set that this machine has. The switch is process-wide, so this is
/// for tests.
void on_every_instruction_set(const std::function<void()>& work);

}  // namespace fovea::simd
