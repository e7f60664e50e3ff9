#include "core/simd/byte_shuffle.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/byte_shuffle.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

constexpr Index kMostWindows = 8;

template <Index Width>
struct Picker {
#if HWY_TARGET == HWY_SCALAR
  std::array<std::uint8_t, Width> all{};

  HWY_INLINE void add(const std::uint8_t* window, const std::uint8_t* picks) {
    for (Index i = 0; i < Width; ++i) all[i] = picks[i] < Width ? window[picks[i]] : all[i];
  }
  HWY_INLINE void store(std::uint8_t* to) const { std::ranges::copy(all, to); }
#else
  static constexpr hn::FixedTag<std::uint8_t, Width> kTag{};
  hn::Vec<decltype(kTag)> all;

  HWY_INLINE void add(const std::uint8_t* window, const std::uint8_t* picks) {
    auto values = hn::LoadU(kTag, window);
    const auto places = hn::LoadU(kTag, picks);
    if constexpr (Width == 16) {
      all |= hn::TableLookupBytesOr0(values, places);
    } else {
      // Highway has no sound target for VBMI.
      asm("vpermb %0, %1, %0" : "+v"(values.raw) : "v"(places.raw));
      all = hn::IfThenElse(hn::MaskFromVec(places), all, values);
    }
  }
  HWY_INLINE void store(std::uint8_t* to) const { hn::StoreU(all, kTag, to); }
#endif
};

// The last vector overlaps the one before it.
template <Index Width, Index Windows>
void shuffle_windows(const ByteShuffle& shuffle, const std::uint8_t* from, std::uint8_t* to) {
  const std::int32_t* starts = shuffle.starts.data();
  const std::uint8_t* picks = shuffle.picks.data();
  const Index last = shuffle.bytes - Width;
  for (Index done = 0; done < last + Width; done += Width, starts += Windows, picks += Windows * Width) {
    std::uint8_t* out = to + std::min(done, last);
    hwy::Prefetch(out + 2048);
    Picker<Width> picker{};
#pragma GCC unroll 8
    for (Index k = 0; k < Windows; ++k) {
      hwy::Prefetch(from + starts[k] + 2048);
      picker.add(from + starts[k], picks + k * Width);
    }
    picker.store(out);
  }
}

template <Index Width, Index... Counts>
constexpr auto shuffles_by_windows(std::integer_sequence<Index, Counts...> /*counts*/) {
  return std::array{shuffle_windows<Width, Counts + 1>...};
}

// `offsets` has an entry for each byte, from 0 up to below `span`. False if some vector needs over `most`
// windows.
template <Index Width>
bool cover_with_windows(const std::int32_t* offsets, std::int32_t span, Index most, ByteShuffle& shuffle) {
  const Index vectors = ceil_div(shuffle.bytes, Width);
  const auto offsets_of = [&](Index vector) {
    return offsets + std::min(vector * Width, shuffle.bytes - Width);
  };
  std::vector<std::array<std::int32_t, kMostWindows>> starts(vectors);
  for (Index vector = 0; vector < vectors; ++vector) {
    const std::int32_t* own = offsets_of(vector);
    for (std::int32_t count = 0, covered = 0;; covered = starts[vector][count++] + Width) {
      // What is covered wraps round to a large number.
      std::uint32_t gap = UINT32_MAX;
      for (Index i = 0; i < Width; ++i) gap = std::min(gap, static_cast<std::uint32_t>(own[i] - covered));
      if (gap > INT32_MAX) break;
      if (count == most) return false;
      std::fill(starts[vector].begin() + count, starts[vector].end(),
                std::min<std::int32_t>(covered + gap, span - Width));
      shuffle.windows = std::max<Index>(shuffle.windows, count + 1);
    }
  }
  shuffle.starts.reserve(vectors * shuffle.windows);
  shuffle.picks.resize(vectors * shuffle.windows * Width);
  std::uint8_t* HWY_RESTRICT picks = shuffle.picks.data();
  for (Index vector = 0; vector < vectors; ++vector) {
    const std::int32_t* HWY_RESTRICT own = offsets_of(vector);
    for (Index k = 0; k < shuffle.windows; ++k, picks += Width) {
      const std::int32_t start = shuffle.starts.emplace_back(starts[vector][k]);
      for (Index i = 0; i < Width; ++i)
        picks[i] = static_cast<std::uint32_t>(own[i] - start) < Width ? own[i] - start : 0x80;
    }
  }
  return true;
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
constexpr Index kWidest = 64;
Index width_kernel() { return __builtin_cpu_supports("avx512vbmi") != 0 ? kWidest : 16; }
#else
constexpr Index kWidest = 16;
Index width_kernel() { return kWidest; }
#endif

bool cover_kernel(const std::int32_t* offsets, std::int32_t span, Index most, ByteShuffle& shuffle) {
  constexpr std::array kByWidth = {cover_with_windows<16>, cover_with_windows<kWidest>};
  return kByWidth[shuffle.width > 16 ? 1 : 0](offsets, span, std::min(most, kMostWindows), shuffle);
}

void shuffle_kernel(const ByteShuffle& shuffle, const std::byte* from, std::byte* to) {
  static constexpr auto kNarrow = shuffles_by_windows<16>(std::make_integer_sequence<Index, kMostWindows>());
  static constexpr auto kWide =
      shuffles_by_windows<kWidest>(std::make_integer_sequence<Index, kMostWindows>());
  (shuffle.width == 16 ? kNarrow : kWide)[shuffle.windows - 1](
      shuffle, reinterpret_cast<const std::uint8_t*>(from + shuffle.origin),
      reinterpret_cast<std::uint8_t*>(to));
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(width_kernel);
HWY_EXPORT(cover_kernel);
HWY_EXPORT(shuffle_kernel);

Index widest_byte_shuffle() { return HWY_DYNAMIC_DISPATCH(width_kernel)(); }

std::optional<ByteShuffle> ByteShuffle::of(std::span<const Index> runs, Index run_bytes) {
  ByteShuffle shuffle{std::ssize(runs) * run_bytes, widest_byte_shuffle()};
  // A window costs about as much as copying two runs.
  const Index most_windows = shuffle.width / run_bytes / 2;
  if (most_windows < 2 || run_bytes > 12 || shuffle.bytes < shuffle.width) return std::nullopt;
  const auto [least, greatest] = std::ranges::minmax(runs);
  const Index span = greatest + run_bytes - least;
  if (span < shuffle.width || span > INT32_MAX) return std::nullopt;
  shuffle.origin = least;
  Scratch<std::int32_t> offsets(shuffle.bytes);
  for (Index i = 0; i < run_bytes; ++i) {
    for (Index run = 0; run < std::ssize(runs); ++run)
      offsets[run * run_bytes + i] = static_cast<std::int32_t>(runs[run] - least + i);
  }
  if (!HWY_DYNAMIC_DISPATCH(cover_kernel)(offsets.data(), static_cast<std::int32_t>(span), most_windows,
                                          shuffle))
    return std::nullopt;
  return shuffle;
}

void ByteShuffle::run(const std::byte* from, std::byte* to) const {
  HWY_DYNAMIC_DISPATCH(shuffle_kernel)(*this, from, to);
}

}  // namespace fovea::simd
#endif
