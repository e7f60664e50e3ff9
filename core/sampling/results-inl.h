// From the sums of the last pass to the output's type. Highway includes this once for each instruction set.
#if defined(FOVEA_SAMPLING_RESULTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FOVEA_SAMPLING_RESULTS_INL
#undef FOVEA_SAMPLING_RESULTS_INL
#else
#define FOVEA_SAMPLING_RESULTS_INL
#endif

#include <algorithm>
#include <bit>
#include <utility>
#include "core/sampling/lanes-inl.h"
#include "core/sampling/passes.h"
#include "core/tensor/values.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

/// Short rows are written many at once, which spares each its ragged end.
template <class Lane>
class ResultWriter {
  using L = Lanes<Lane>;

 public:
  using Result = std::conditional_t<L::kIsFixed, std::uint8_t, Lane>;

  explicit ResultWriter(const Passes<Lane>& passes) : passes_(passes) {}

  /// For that many results from position `first` on, with a vector's room after them.
  Result* room(Index first, Index count) {
    if (first != held_[held_.count] || held_.count >= kConvertedAtOnce) flush();
    if (held_.count == 0) held_.first = first;
    if (const Index size = kConvertedAtOnce + count + L::kCount; size > std::ssize(results_))
      results_.resize(size);
    return &results_[std::exchange(held_.count, held_.count + count)];
  }

  void flush() {
    write(held_, results_.data());
    held_.count = 0;
  }

  void write(const Run& run, const Result* results) {
    if (run.count == 0) return;
    if (passes_.out.dtype() == dtype_of<Result>())
      return void(std::copy_n(results, run.count, passes_.out.template data<Result>() + run.first));
    if constexpr (std::is_same_v<Lane, float>) {
      if (passes_.out.dtype() == DType::uint8) return write_bytes(run, results);
    }
    if constexpr (!L::kIsFixed) write_values(passes_.out, run, results);
  }

  /// Whether settling doubts costs more than float32 saves.
  bool has_too_many_doubts() const { return patience_ < 0; }

 private:
  HWY_NOINLINE void write_bytes(const Run& run, const float* sums) {
    // Once a doubt has been left unsettled, all of the work is done again.
    if (has_too_many_doubts()) return;
    const Index count = run.count;
    std::uint8_t* to = passes_.out.template data<std::uint8_t>() + run.first;
    const Floats sure = splat(0.5F - passes_.doubt);
    // Such a sum has no bits below the units, so it rounds half to even.
    const Floats magic = splat(0x1.8p23F);
    patience_ += count;
    Index i = 0;
    for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
      std::array<hn::Vec<decltype(kInts)>, 4> whole;
      Floats farthest = hn::Zero(kFloats);
#pragma GCC unroll 4
      for (Index k = 0; k < 4; ++k) {
        const Floats sum = Whole::load(sums + i + k * kLanes);
        whole[k] = hn::BitCast(kInts, sum + magic) - hn::BitCast(kInts, magic);
        farthest = hn::Max(farthest, hn::Abs(sum - (sum + magic - magic)));
      }
      store_bytes(whole, to + i);
      if (HWY_UNLIKELY(!hn::AllFalse(kFloats, farthest > sure))) settle({i, i + 4 * kLanes}, run.first, sums);
    }
    write_values(passes_.out, {run.first + i, count - i}, sums + i);
    settle({i, count}, run.first, sums);
  }

  HWY_NOINLINE void settle(Range places, Index first, const float* sums) {
    constexpr Index kCostOfDoubt = 64;
    const Separable& plan = passes_.plan;
    for_vectors(places.size(), [&](Index offset, auto at) HWY_ATTR {
      const Floats sum = at.load(sums + places.start + offset);
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(kFloats, hn::Abs(sum - hn::Round(sum)) > splat(0.5F - passes_.doubt), bits.data());
      for (unsigned doubts = bits[0] | bits[1] << 8; doubts != 0 && patience_ >= 0; doubts &= doubts - 1) {
        const Index flat = first + places.start + offset + std::countr_zero(doubts);
        passes_.out.template data<std::uint8_t>()[flat] = rounded_byte(plan, passes_.in, flat);
        patience_ -= kCostOfDoubt;
      }
    });
  }

  const Passes<Lane>& passes_;
  Scratch<Result> results_;
  Run held_;  ///< Where in the output `results_` belong.
  Index patience_ = 4096;
};

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
