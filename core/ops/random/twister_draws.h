#pragma once

#include <cmath>
#include <optional>

#include "core/base/philox.h"
#include "core/ops/random/draw_notes.h"
#include "core/ops/random/draw_plan.h"

// The two generators on the Mersenne Twister. `Twister` is `std::mt19937`, or replays words drawn in bulk.
namespace fovea {

inline constexpr Index kTorchBlock = 16;

template <class Real>
Real torch_uniform(const std::uint32_t* words) {
  if constexpr (sizeof(Real) == 8) {
    return static_cast<double>(Index{words[0] & 0x1fffff} << 32 | words[1]) * 0x1p-53;
  } else {
    return static_cast<float>(static_cast<std::int32_t>(words[0] & 0xffffff)) * 0x1p-24F;
  }
}

template <class Twister>
class TorchDraws {
 public:
  TorchDraws(const DrawPlan& plan, const Twister& twister) : plan_(plan), twister_(twister) {}

  double at(Index element, Lines* notes) {
    note(notes, "The Mersenne Twister starts from {}, the seed's low 32 bits.", plan_.seed & 0xffffffff);
    if (!plan_.is_normal) {
      hold(element, 1);
      return uniform(element, "u", notes);
    }
    if (is_short()) {
      note(notes, "Fewer than 16 normals are drawn in pairs, from float64 uniforms.");
      const Index first = element - element % 2;
      hold(first, 2);
      return normal(first + 1, first, element > first, notes);
    }
    const bool is_redrawn = plan_.count % kTorchBlock != 0 && element >= plan_.count - kTorchBlock;
    const Index slot = is_redrawn ? element - (plan_.count - kTorchBlock) : element % kTorchBlock;
    const Index first = is_redrawn ? plan_.count : element - slot;
    if (is_redrawn)
      note(notes, "{} is no multiple of 16, so the last 16 values are drawn again.", plan_.count);
    note(notes, "It is number {} in the block of uniforms {} to {}, whose halves are paired.", slot, first,
         first + kTorchBlock - 1);
    hold(first, kTorchBlock);
    return normal(first + slot % 8, first + slot % 8 + 8, slot >= 8, notes);
  }

 private:
  bool is_short() const { return plan_.is_normal && plan_.count < kTorchBlock; }
  Index words_each() const { return plan_.is_wide || is_short() ? 2 : 1; }

  void hold(Index first, Index uniforms) {
    if (held_.start == first && held_.size() > 0) return;
    twister_.discard((first - held_.stop) * words_each());
    held_ = {first, first + uniforms};
    for (Index i = 0; i < uniforms * words_each(); ++i) words_[i] = static_cast<std::uint32_t>(twister_());
  }

  double uniform(Index number, const char* name, Lines* notes) const {
    const std::uint32_t* words = &words_[(number - held_.start) * words_each()];
    if (words_each() == 1) {
      note(notes, "word {}: {:08x}; {} = (its low 24 bits) / 2^24 = {}", number, words[0], name,
           torch_uniform<float>(words));
      return torch_uniform<float>(words);
    }
    note(notes, "words {} and {}: {:08x} {:08x}; {} = (their low 53 bits) / 2^53 = {}", 2 * number,
         2 * number + 1, words[0], words[1], name, torch_uniform<double>(words));
    return torch_uniform<double>(words);
  }

  double normal(Index for_radius, Index for_angle, bool is_sine, Lines* notes) const {
    const double radius = std::sqrt(-2 * std::log(1 - uniform(for_radius, "a", notes)));
    const double angle = kTwoPi * uniform(for_angle, "b", notes);
    const double value = radius * (is_sine ? std::sin(angle) : std::cos(angle));
    note(notes, "r = sqrt(−2·ln(1 − a)) = {:.9g}, t = 2π·b = {:.9g}, z = r·{}(t) = {:.9g}", radius, angle,
         is_sine ? "sin" : "cos", value);
    return value;
  }

  DrawPlan plan_;
  Twister twister_;
  Range held_;
  std::array<std::uint32_t, 2 * kTorchBlock> words_{};
};

inline double legacy_uniform(const std::uint32_t* words) {
  return static_cast<double>(Index{words[0] >> 5} << 26 | words[1] >> 6) * 0x1p-53;
}

/// The two normals that four words give, unless their point misses the unit disc.
inline std::optional<std::array<double, 2>> polar_pair(const std::uint32_t* words, Lines* notes) {
  const double a = 2 * legacy_uniform(words) - 1;
  const double b = 2 * legacy_uniform(words + 2) - 1;
  const double square = a * a + b * b;
  const bool is_kept = square > 0 && square < 1;
  note(notes, "  a = {:.9g}, b = {:.9g}, s = a² + b² = {:.9g}: {}", a, b, square,
       is_kept ? "kept" : "outside the disc, so dropped");
  if (!is_kept) return std::nullopt;
  const double factor = std::sqrt(-2 * std::log(square) / square);
  return std::array{factor * b, factor * a};
}

template <class Twister>
class LegacyDraws {
 public:
  LegacyDraws(const DrawPlan& plan, const Twister& twister) : plan_(plan), twister_(twister) {}

  double at(Index element, Lines* notes) {
    note(notes, "The Mersenne Twister starts from {}.", plan_.seed);
    if (!plan_.is_normal) {
      twister_.discard(2 * element - drawn_);
      drawn_ = 2 * element;
      const double value = legacy_uniform(take<2>(notes).data());
      note(notes, "u = (the top 27 bits of one above the top 26 of the other) / 2^53 = {}", value);
      return value;
    }
    while (pairs_ <= element / 2) {
      Lines* own = pairs_ == element / 2 ? notes : nullptr;
      if (const auto pair = polar_pair(take<4>(own).data(), own)) {
        pair_ = *pair;
        ++pairs_;
      }
    }
    note(notes, "It is the {} of pair {}: z = {}·sqrt(−2·ln(s) / s) = {:.9g}",
         element % 2 == 0 ? "first" : "second", element / 2, element % 2 == 0 ? "b" : "a",
         pair_[element % 2]);
    return pair_[element % 2];
  }

 private:
  template <std::size_t Count>
  std::array<std::uint32_t, Count> take(Lines* notes) {
    std::array<std::uint32_t, Count> words{};
    for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(twister_());
    if (notes)
      notes->push_back(
          fmt::format("words {} to {}: {:08x}", drawn_, drawn_ + Count - 1, fmt::join(words, " ")));
    drawn_ += Count;
    return words;
  }

  DrawPlan plan_;
  Twister twister_;
  Index drawn_ = 0;
  Index pairs_ = 0;
  std::array<double, 2> pair_{};
};

}  // namespace fovea
