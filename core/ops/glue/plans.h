#pragma once

#include "core/op/call.h"
#include "core/ops/glue/glue_math.h"

// What the kernels of every backend take from a signature.
namespace fovea {

/// Axes that are not padded are merged into the one before them.
Padding padding_of(const Signature& signature);
/// The bits of the pad's value, as an element of the output.
std::uint64_t padding_bits(const Signature& signature);

struct Normalization {
  double divisor = 1;
  std::vector<ChannelNorm> channels;
  Index run = 1;  ///< How many consecutive elements share a channel.

  const ChannelNorm& at(Index flat) const { return channels[flat / run % channels.size()]; }
};

Normalization normalization_of(const Signature& signature);

}  // namespace fovea
