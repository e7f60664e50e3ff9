#include "core/ops/random/numpy_draws.h"

#include <cmath>
#include <numbers>

namespace fovea {
namespace {

// Its constant moves on with each word.
struct SeedHash {
  std::uint32_t constant;
  std::uint32_t factor;

  std::uint32_t operator()(std::uint32_t value) {
    value ^= constant;
    constant *= factor;
    value *= constant;
    return value ^ value >> 16;
  }
};

std::array<std::uint64_t, 4> seed_sequence(std::uint64_t seed) {
  SeedHash mix{0x43b0d7e5, 0x931e8875};
  std::array pool = {mix(static_cast<std::uint32_t>(seed)), mix(static_cast<std::uint32_t>(seed >> 32)),
                     mix(0), mix(0)};
  for (int source = 0; source < 4; ++source) {
    for (int target = 0; target < 4; ++target) {
      if (source == target) continue;
      const std::uint32_t mixed = 0xca01f9dd * pool[target] - 0x4973f715 * mix(pool[source]);
      pool[target] = mixed ^ mixed >> 16;
    }
  }
  SeedHash spread{0x8b51f9dd, 0x58f38ded};
  std::array<std::uint64_t, 4> words{};
  for (int half = 0; half < 8; ++half)
    words[half / 2] |= std::uint64_t{spread(pool[half % 4])} << (half % 2 * 32);
  return words;
}

template <class Real>
Ziggurat<Real> build_ziggurat() {
  constexpr double kTail = Ziggurat<Real>::kTail;
  const auto curve = [](double x) { return std::exp(-x * x / 2); };
  const double area =
      kTail * curve(kTail) + std::sqrt(std::numbers::pi / 2) * std::erfc(kTail / std::numbers::sqrt2);
  // Strip 0 is the base with its tail, as a rectangle of the same area. The others count from the top.
  std::array<double, 256> edges{area / curve(kTail)};
  edges[255] = kTail;
  for (int strip = 254; strip > 0; --strip)
    edges[strip] = std::sqrt(-2 * std::log(area / edges[strip + 1] + curve(edges[strip + 1])));
  Ziggurat<Real> ziggurat{};
  for (int strip = 0; strip < 256; ++strip) {
    const double step = std::ldexp(edges[strip], -Ziggurat<Real>::kBits);
    ziggurat.inside[strip] = strip == 1 ? 0 : std::llround(edges[(strip + 255) % 256] / step);
    ziggurat.step[strip] = static_cast<Real>(step);
    ziggurat.step[strip + 256] = -ziggurat.step[strip];
    ziggurat.height[strip] = static_cast<Real>(strip == 0 ? 1 : curve(edges[strip]));
  }
  return ziggurat;
}

}  // namespace

Pcg64::Pcg64(std::uint64_t seed) {
  const auto [a, b, c, d] = seed_sequence(seed);
  increment_ = (State{c} << 64 | d) << 1 | 1;
  state_ = (increment_ + (State{a} << 64 | b)) * kFactor + increment_;
}

// Two states leap over each other, since each step must wait for the multiplication before it.
void Pcg64::fill(std::span<std::uint64_t> words) {
  const State increment = increment_ * (kFactor + 1);
  State odd = state_ * kFactor + increment_;
  State even = state_;
  for (std::size_t i = 0; i < words.size(); i += 2, odd = odd * (kFactor * kFactor) + increment) {
    even = even * (kFactor * kFactor) + increment;
    words[i] = word_of(odd);
    words[i + 1] = word_of(even);
  }
  state_ = even;
}

void Pcg64::discard(std::uint64_t words) {
  State factor = kFactor;
  for (State increment = increment_; words > 0; words /= 2, factor *= factor) {
    if (words % 2 == 1) state_ = state_ * factor + increment;
    increment *= factor + 1;
  }
}

template <class Real>
const Ziggurat<Real>& Ziggurat<Real>::get() {
  static const Ziggurat kZiggurat = build_ziggurat<Real>();
  return kZiggurat;
}

template const Ziggurat<float>& Ziggurat<float>::get();
template const Ziggurat<double>& Ziggurat<double>::get();

}  // namespace fovea
