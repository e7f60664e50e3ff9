#include "core/op/draw_steps.h"
#include "core/base/update.h"

#include <fmt/format.h>

#include <utility>

namespace fovea {

std::string seed_step(const Seed& seed) {
  const Stream stream = make_stream(seed[0], seed[1]);
  return fmt::format("seed ({}, {}) gives the key {:08x} {:08x}", seed[0], seed[1], stream.key0, stream.key1);
}

std::string block_step(const Stream& stream, Index number) {
  const Block block = stream_block(stream, number);
  return fmt::format("block {}: counter {:08x} {:08x} {:08x} {:08x} → words {:08x}", number, low_word(number),
                     high_word(number), stream.counter2, stream.counter3, fmt::join(block.v, " "));
}

Lines uniform_steps(const Stream& stream, Index element, DType dtype) {
  const Index per_block = dtype == DType::float64 ? kPerBlock<double> : kPerBlock<float>;
  const Index slot = element % per_block;
  const Block block = stream_block(stream, element / per_block);
  Lines lines = {block_step(stream, element / per_block)};
  if (dtype == DType::float64) {
    const auto u = uniform_in<double>(block, slot);
    lines.push_back(fmt::format("u = (low 20 bits of word {} above word {}) / 2^52 = {:.0f} / 2^52 = {}",
                                2 * slot, 2 * slot + 1, std::ldexp(u, 52), u));
  } else {
    const int bits = dtype == DType::float16 ? 10 : 23;
    const float u = dtype == DType::float16 ? uniform_half(block.v[slot]) : uniform_float(block.v[slot]);
    lines.push_back(fmt::format("u = (low {0} bits of word {1}) / 2^{0} = {2:.0f} / 2^{0} = {3}", bits, slot,
                                std::ldexp(u, bits), u));
  }
  return lines;
}

template <class Real>
Lines normal_steps(const Stream& stream, Index element) {
  const Block block = stream_block(stream, element / kPerBlock<Real>);
  const Index first = element % kPerBlock<Real> / 2 * 2;
  const NormalPair<Real> pair = normal_pair_in<Real>(block, first);
  return {block_step(stream, element / kPerBlock<Real>),
          fmt::format("uniforms {} and {} of the block: a = {}, b = {}", first, first + 1,
                      uniform_in<Real>(block, first), uniform_in<Real>(block, first + 1)),
          fmt::format("r = sqrt(−2·ln(max(a, 1e-7))) = {}, t = 2π·b = {}, z = r·{}(t) = {}", pair.radius,
                      pair.angle, element % 2 == 0 ? "sin" : "cos", pair[element % 2])};
}

template <class Real>
Lines truncated_steps(const Stream& stream, Index element) {
  const Index group = element / kPerBlock<Real>;
  const Index wanted = element % kPerBlock<Real>;
  Lines lines = {fmt::format("Number {} of group {}, which keeps normals within ±2 from block {} on:", wanted,
                             group, group * kBlocksPerGroup<Real>)};
  Index shown_block = -1;
  bool found = false;
  draw_truncated_group<Real>(stream, group, [&](Index block, Real value, int slot) {
    if (found) return;
    if (update_changes(shown_block, block)) lines.push_back(block_step(stream, block));
    found = slot == wanted;
    lines.push_back(fmt::format("  z = {:<22} {}", value,
                                slot < 0 ? "rejected" : fmt::format("kept as number {}", slot)));
  });
  return lines;
}

template Lines normal_steps<float>(const Stream&, Index);
template Lines normal_steps<double>(const Stream&, Index);
template Lines truncated_steps<float>(const Stream&, Index);
template Lines truncated_steps<double>(const Stream&, Index);

}  // namespace fovea
