#include "core/simd/byte_shuffle.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/byte_shuffle.cpp"
#include <hwy/foreach_target.h>

#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

template <Index Windows>
void shuffle_windows(const ByteShuffle& shuffle, const std::uint8_t* from, std::uint8_t* to) {
  constexpr Index kWindow = ByteShuffle::kWindow;
  const Index* starts = shuffle.starts.data();
  const std::uint8_t* picks = shuffle.picks.data();
  const Index last = shuffle.bytes - kWindow;
  for (Index done = 0; done < last + kWindow;
       done += kWindow, starts += Windows, picks += Windows * kWindow) {
    std::uint8_t* out = to + std::min(done, last);
    hwy::Prefetch(out + 2048);
    for (Index k = 0; k < Windows; ++k) hwy::Prefetch(from + starts[k] + 2048);
#if HWY_TARGET == HWY_SCALAR
    for (Index i = 0; i < Windows * kWindow; ++i) {
      if (picks[i] < kWindow) out[i % kWindow] = from[starts[i / kWindow] + picks[i]];
    }
#else
    const hn::FixedTag<std::uint8_t, kWindow> tag;
    auto all = hn::Zero(tag);
    for (Index k = 0; k < Windows; ++k)
      all |= hn::TableLookupBytesOr0(hn::LoadU(tag, from + starts[k]), hn::LoadU(tag, picks + k * kWindow));
    hn::StoreU(all, tag, out);
#endif
  }
}

void shuffle_kernel(const ByteShuffle& shuffle, const std::byte* from, std::byte* to) {
  constexpr std::array kByWindows = {shuffle_windows<1>, shuffle_windows<2>, shuffle_windows<3>,
                                     shuffle_windows<4>, shuffle_windows<5>, shuffle_windows<6>};
  kByWindows.at(shuffle.windows - 1)(shuffle, reinterpret_cast<const std::uint8_t*>(from),
                                     reinterpret_cast<std::uint8_t*>(to));
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(shuffle_kernel);

namespace {

// Fills in one sixteen, and tells whether so many windows were enough.
bool cover_with_windows(std::span<const Index> offsets, Index last_start, std::span<Index> starts,
                        std::uint8_t* picks) {
  constexpr Index kWindow = ByteShuffle::kWindow;
  const auto least_from = [&](Index bound) {
    Index least = kMaxIndex;
    for (const Index offset : offsets) least = std::min(least, offset >= bound ? offset : kMaxIndex);
    return least;
  };
  Index next = std::ranges::min(offsets);
  for (Index& start : starts) {
    start = std::min(next, last_start);
    for (const Index offset : offsets)
      *picks++ = offset >= next && offset < start + kWindow ? offset - start : 0x80;
    next = least_from(start + kWindow);
  }
  return next == kMaxIndex;
}

}  // namespace

// The last sixteen overlap those before them.
std::optional<ByteShuffle> ByteShuffle::of(std::span<const Index> offsets, Index most_windows) {
  const auto [least, greatest] = std::ranges::minmax(offsets);
  ByteShuffle shuffle{std::ssize(offsets)};
  if (std::min(shuffle.bytes, greatest + 1 - least) < kWindow) return std::nullopt;
  const Index count = ceil_div(shuffle.bytes, kWindow);
  for (shuffle.windows = 1; shuffle.windows <= std::min<Index>(most_windows, 6); ++shuffle.windows) {
    shuffle.starts.resize(count * shuffle.windows);
    shuffle.picks.resize(count * shuffle.windows * kWindow);
    bool is_covered = true;
    for (Index i = 0; is_covered && i < count; ++i) {
      is_covered = cover_with_windows(
          offsets.subspan(std::min(i * kWindow, shuffle.bytes - kWindow), kWindow), greatest + 1 - kWindow,
          std::span(shuffle.starts).subspan(i * shuffle.windows, shuffle.windows),
          &shuffle.picks[i * shuffle.windows * kWindow]);
    }
    if (is_covered) return shuffle;
  }
  return std::nullopt;
}

void ByteShuffle::run(const std::byte* from, std::byte* to) const {
  HWY_DYNAMIC_DISPATCH(shuffle_kernel)(*this, from, to);
}

}  // namespace fovea::simd
#endif
