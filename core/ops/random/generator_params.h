#pragma once

#include "core/op/op.h"
#include "core/ops/random/random.h"

namespace fovea {

/// A pair of numbers, and for an op that `has_generators` also a single one.
Param fill_seed_param(bool has_generators);
std::vector<Param> generator_params();

/// Refuses what the generator does not take, and fills in the card.
void settle_generator(RandomOptions& options);

/// Keeps the seed and the type as near as the new generator allows.
void follow_generator(const Signature& before, const std::string& changed, Arguments& arguments);

const Lines& generator_names();
inline const std::string& name_of(Generator generator) {
  return generator_names()[static_cast<std::size_t>(generator)];
}

/// "PyTorch on a CPU".
std::string framework_of(Generator generator);

/// "H100 SXM, H200"; empty if no known card has so many.
std::string cards_with(Index threads);

std::string seed_text(const RandomOptions& options);

}  // namespace fovea
