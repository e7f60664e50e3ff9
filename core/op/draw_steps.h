#pragma once

#include "core/base/philox.h"
#include "core/element/dtype.h"
#include "core/op/param.h"

// The lines of an explanation that lead from a seed to a draw.
namespace fovea {

std::string seed_step(const Seed& seed);
std::string block_step(const Stream& stream, Index number);
Lines uniform_steps(const Stream& stream, Index element, DType dtype);

template <class Real>
Lines normal_steps(const Stream& stream, Index element);

template <class Real>
Lines truncated_steps(const Stream& stream, Index element);

}  // namespace fovea
