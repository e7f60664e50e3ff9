#pragma once

#include <bit>
#include <cmath>

#include <cstring>
#include <span>
#include "core/base/scratch.h"
#include "core/ops/random/draw_notes.h"
#include "core/ops/random/draw_plan.h"

// NumPy's `default_rng`: PCG64, and a ziggurat for normals.
namespace fovea {

class Pcg64 {
 public:
  /// Through NumPy's SeedSequence.
  explicit Pcg64(std::uint64_t seed);

  std::uint64_t operator()() { return word_of(state_ = state_ * kFactor + increment_); }
  /// The next words, of which there is an even number.
  void fill(std::span<std::uint64_t> words);
  /// In logarithmic time.
  void discard(std::uint64_t words);
  std::string state_text() const {
    return fmt::format("the state {:032x} and the increment {:032x}", state_, increment_);
  }

 private:
  __extension__ using State = unsigned __int128;
  static constexpr State kFactor = State{0x2360ed051fc65da4} << 64 | 0x4385df649fccf645;

  static std::uint64_t word_of(State state) {
    return std::rotr(static_cast<std::uint64_t>(state >> 64 ^ state), static_cast<int>(state >> 122));
  }

  State state_;
  State increment_;
};

template <class Real, class Words>
Real numpy_uniform(Words& words, Lines* notes) {
  constexpr bool kIsWide = sizeof(Real) == 8;
  const auto top = static_cast<Index>(words.next(notes) >> (kIsWide ? 11 : 8));
  const Real value = static_cast<Real>(top) * static_cast<Real>(kIsWide ? 0x1p-53 : 0x1p-24);
  note(notes, "  u = (its top {0} bits) / 2^{0} = {1}", kIsWide ? 53 : 24, value);
  return value;
}

/// The words that a fill of this type takes: for float32 the halves of PCG64's, the low one first.
template <class Real>
class NumpyWords {
 public:
  static constexpr bool kIsWide = sizeof(Real) == 8;

  NumpyWords(std::uint64_t seed, Index first)
      : engine_(seed), position_(kIsWide ? first : first - first % 2) {
    engine_.discard(kIsWide ? first : first / 2);
    if (position_ < first) next(nullptr);
  }

  Index position() const { return position_; }

  std::uint64_t next(Lines* notes) {
    held_ = kIsWide || position_ % 2 == 0 ? engine_() : held_ >> 32;
    const std::uint64_t word = kIsWide ? held_ : held_ & 0xffffffff;
    note(notes, "word {}: {:0{}x}", position_++, word, 2 * sizeof(Real));
    return word;
  }

  Real uniform(Lines* notes) { return numpy_uniform<Real>(*this, notes); }

 private:
  Pcg64 engine_;
  Index position_;
  std::uint64_t held_ = 0;
};

/// The same words, drawn in bulk from a multiple of four on. Positions count from there.
template <class Real>
class DrawnWords {
 public:
  DrawnWords(std::uint64_t seed, Index first, Index count) : engine_(seed) {
    engine_.discard(first / kInOne);
    draw(count / kInOne);
  }

  std::uint64_t operator[](Index i) const {
    std::conditional_t<kInOne == 1, std::uint64_t, std::uint32_t> word = 0;
    std::memcpy(&word, reinterpret_cast<const std::byte*>(drawn_.data()) + i * sizeof word, sizeof word);
    return word;
  }
  Index position() const { return position_; }
  void go_to(Index position) { position_ = position; }

  std::uint64_t next(Lines* /*notes*/) {
    if (position_ / kInOne == std::ssize(drawn_)) draw(2);
    return (*this)[position_++];
  }

 private:
  static constexpr Index kInOne = 8 / sizeof(Real);

  void draw(Index count) {
    drawn_.resize(drawn_.size() + count);
    engine_.fill(std::span(drawn_).last(count));
  }

  Pcg64 engine_;
  Scratch<std::uint64_t> drawn_;
  Index position_ = 0;
};

/// 256 strips of equal area under exp(-x²/2), rounded as NumPy's tables are.
template <class Real>
struct Ziggurat {
  static constexpr double kTail = 3.6541528853610088;
  static constexpr int kBits = sizeof(Real) == 8 ? 52 : 23;

  std::array<Index, 256> inside;  ///< Fewer steps than this lie wholly under the curve.
  std::array<Real, 512> step;     ///< The second half is negative.
  std::array<Real, 256> height;

  static const Ziggurat& get();

  /// All that start between these positions. Gives their count.
  Index normals(DrawnWords<Real>& words, Index position, Index stop, Real* out) const {
    Real* to = out;
    while (position < stop) {
      const std::uint64_t word = words[position];
      if (steps_of(word) < inside[word & 255]) [[likely]] {
        *to++ = static_cast<Real>(steps_of(word)) * step[word & 511];
        ++position;
      } else {
        words.go_to(position);
        *to++ = normal(words, nullptr);
        position = words.position();
      }
    }
    words.go_to(position);
    return to - out;
  }

  template <class Words>
  Real normal(Words& words, Lines* notes) const {
    for (;;) {
      const std::uint64_t word = words.next(notes);
      const std::size_t strip = word & 255;
      const Index steps = steps_of(word);
      const Real x = static_cast<Real>(steps) * step[word & 511];
      note(notes, "  strip {}, at x = {}: {}", strip, x,
           steps < inside[strip] ? "wholly under the curve, so kept"
                                 : (strip == 0 ? "in the tail" : "in the strip's wedge"));
      if (steps < inside[strip]) [[likely]]
        return x;
      if (strip == 0) return (steps & 256 ? -1 : 1) * in_tail(words, notes);
      const Real y = (height[strip - 1] - height[strip]) * numpy_uniform<Real>(words, notes) + height[strip];
      const bool is_kept = y < std::exp(-0.5 * x * x);
      note(notes, "  a point at the height {} lies {}", y,
           is_kept ? "under the curve, so x is kept" : "above the curve, so x is dropped");
      if (is_kept) return x;
    }
  }

 private:
  static Index steps_of(std::uint64_t word) {
    return static_cast<Index>(word >> 9) & ((Index{1} << kBits) - 1);
  }

  template <class Words>
  static Real in_tail(Words& words, Lines* notes) {
    for (;;) {
      const Real beyond = static_cast<Real>(-1 / kTail) * std::log1p(-numpy_uniform<Real>(words, notes));
      const bool is_kept = -2 * std::log1p(-numpy_uniform<Real>(words, notes)) > beyond * beyond;
      note(notes, "  {} beyond {:.6f}: {}", beyond, kTail, is_kept ? "kept" : "dropped");
      if (is_kept) return static_cast<Real>(kTail) + beyond;
    }
  }
};

template <class Real>
class NumpyDraws {
 public:
  explicit NumpyDraws(const DrawPlan& plan) : plan_(plan), words_(plan.seed, 0) {}

  double at(Index element, Lines* notes) {
    if (notes)
      note(notes, "SeedSequence turns seed {} into {} of PCG64", plan_.seed, Pcg64(plan_.seed).state_text());
    if (!plan_.is_normal) {
      if (words_.position() != element) words_ = {plan_.seed, element};
      return words_.uniform(notes);
    }
    for (; made_ < element; ++made_) ziggurat_.normal(words_, nullptr);
    note(notes, "The {} normals before it took {} words.", made_++, words_.position());
    return ziggurat_.normal(words_, notes);
  }

 private:
  DrawPlan plan_;
  NumpyWords<Real> words_;
  const Ziggurat<Real>& ziggurat_ = Ziggurat<Real>::get();
  Index made_ = 0;
};

}  // namespace fovea
