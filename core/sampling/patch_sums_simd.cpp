#include "core/sampling/patch_sums_simd.h"

#include <algorithm>
#include <cmath>

#include "core/sampling/tap_sums.h"
#include "core/simd/transpose.h"
#include "core/tensor/values.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/sampling/patch_sums_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/sampling/lanes-inl.h"
#include "core/sampling/squares-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

// A vector runs along the channels of one pixel, and may read and write past their end. Pixels for which that
// would leave the input are summed one element at a time, as are those where a tap of weight 0 met a NaN.
template <class Lane>
class PatchWorker {
  using L = Lanes<Lane>;
  using Taps = PatchTaps<Lane>;

 public:
  PatchWorker(const Tensor& input, const ImageGeometry& images, const Taps& taps, const Taps& next,
              const ImageGeometry& patches, TensorBuilder& out)
      : input_(input),
        images_(images),
        taps_(taps),
        next_(next),
        patches_(patches),
        out_(out),
        depth_(images.x_stride()),
        overrun_(depth_ == 1 ? 0 : (depth_ <= 4 ? 8 - 2 * depth_ : -depth_ & (L::kCount - 1))) {}

  void run() {
    // The sums stay in the first cache, in a block of the size that each thread keeps at hand.
    constexpr Index kSumsAtOnce = 4096;
    const Index at_once = std::clamp<Index>(kSumsAtOnce / depth_ / 16 * 16, 16, Taps::kMostPixels);
    sums_.resize(std::max(kSumsAtOnce, at_once * depth_) + L::kCount);
    const Index count = taps_.pixels.size();
    const bool is_direct = out_.dtype() == dtype_of<Lane>() && patches_.x_stride() == depth_;
    // A vector must not reach into another thread's part.
    const bool continues = next_.patch == taps_.patch && next_.pixels.start == taps_.pixels.stop &&
                           next_.pixels.size() >= L::kCount;
    const Index direct =
        is_direct ? std::max<Index>(0, count - (continues || depth_ == 1 ? 0 : ceil_div(L::kCount, depth_)))
                  : 0;
    for (Index channel = 0; channel < images_.channels; channel += depth_) {
      first_ = images_.flat({taps_.image, 0, 0, channel});

      if (direct > 0)
        sum({0, direct}, out_.data<Lane>() + patches_.flat({taps_.patch, 0, taps_.pixels.start, channel}));
      for (Index start = direct; start < count; start += at_once) {
        const Range pixels = Range{start, start + at_once}.cut_to(count);
        sum(pixels, sums_.data());
        write(pixels, channel);
      }
    }
  }

 private:
  void sum(Range pixels, Lane* to) const {
    const bool has_vectors =
        input_.dtype() == dtype_of<Lane>() || (input_.dtype() == DType::uint8 && sizeof(Lane) == 4);
    const Index last_safe = input_.size() - first_ - overrun_ - depth_;
    const bool may_overrun =
        last_safe < (images_.height * images_.width - 1) * depth_ && farthest(pixels) > last_safe;
    for (Index start = pixels.start; start < pixels.stop; ++start) {
      Index stop = has_vectors && !may_overrun ? pixels.stop : start;
      while (has_vectors && stop < pixels.stop && farthest({stop, stop + 1}) <= last_safe) ++stop;
      if (stop > start) sum_with_vectors({start, stop}, to + (start - pixels.start) * depth_);
      start = stop;
      if (stop < pixels.stop) sum_plainly(stop, to + (stop - pixels.start) * depth_);
    }
  }

  // No tap of these pixels lies later in the image.
  Index farthest(Range pixels) const {
    const auto largest = [&](const typename Taps::Axis& axis) HWY_ATTR {
      std::int32_t most = 0;
      for (int tap = axis.are_neighbours ? 1 : 0; tap < axis.taps; ++tap) {
        for (Index i = pixels.start; i < pixels.stop; ++i) most = std::max(most, axis.sources[tap][i]);
      }
      return Index{most};
    };
    const Index row = largest(taps_.down);
    return row + (row < (images_.height - 1) * images_.y_stride() ? images_.y_stride() - depth_
                                                                  : largest(taps_.across));
  }

  void sum_plainly(Index pixel, Lane* to) const {
    for (Index c = 0; c < depth_; ++c)
      to[c] = taps_.plain_sum(pixel, [&](Index source) { return operand(input_, first_ + source + c); });
  }

  void sum_with_vectors(Range pixels, Lane* to) const {
    if constexpr (sizeof(Lane) == 4) {
      if (input_.dtype() == DType::uint8) return void(sum_stored(input_.data<std::uint8_t>(), pixels, to));
    }
    if (sum_stored(input_.data<Lane>(), pixels, to)) return;
    for (Index i = 0; i < pixels.size(); ++i) {
      if (std::any_of(to + i * depth_, to + (i + 1) * depth_, [](Lane sum) { return std::isnan(sum); }))
        sum_plainly(pixels.start + i, to + i * depth_);
    }
  }

  // False if a tap of weight 0 may have spoilt a sum.
  template <class Stored>
  bool sum_stored(const Stored* input, Range pixels, Lane* to) const {
    const bool are_squares = taps_.are_two_by_two();
    if (depth_ > 4)
      return are_squares && depth_ <= 128 ? sum_deep_squares(input, pixels, to) : sum_deep(input, pixels, to);
    bool is_sound = true;
    Range rest = pixels;
    if (depth_ == 1 && !(are_squares && images_.height * images_.width > kLargestCachedPlane))
      return sum_plane(input, pixels, to);
    if (are_squares && (depth_ == 1 || L::kCount >= 4)) {
      constexpr std::array kByDepth = {sum_squares<1, Lane, Stored>, sum_squares<2, Lane, Stored>,
                                       sum_squares<3, Lane, Stored>, sum_squares<4, Lane, Stored>};
      rest = kByDepth[depth_ - 1](taps_, next_.image == taps_.image ? &next_ : nullptr, input + first_,
                                  images_.y_stride(), pixels, to, is_sound);
    }
    to += (rest.start - pixels.start) * depth_;
    return sum_shallow(input, rest, to) && is_sound;
  }

  // With one channel a vector runs along the pixels, a tap at a time.
  template <class Stored>
  HWY_NOINLINE bool sum_plane(const Stored* input, Range pixels, Lane* HWY_RESTRICT to) const {
    const Stored* plane = input + first_;
    const Index count = pixels.size();
    std::fill_n(to, count, 0);
    for (int i = 0; i < taps_.down.taps; ++i) {
      const std::int32_t* rows = &taps_.down.sources[i][pixels.start];
      const Lane* down = &taps_.down.weights[i][pixels.start];
      for (int j = 0; j < taps_.across.taps; ++j) {
        const std::int32_t* columns = &taps_.across.sources[j][pixels.start];
        const Lane* across = &taps_.across.weights[j][pixels.start];
        for (Index k = 0; k < count; ++k)
          to[k] += down[k] * across[k] * static_cast<Lane>(plane[rows[k] + columns[k]]);
      }
    }
    int spoilt = 0;
    for (Index k = 0; k < count; ++k) spoilt |= std::isnan(to[k]) ? 1 : 0;
    return spoilt == 0;
  }

  // The hardware finds the rest of a long pixel, but cannot know where the next starts.
  template <class Stored>
  HWY_INLINE void prefetch_taps(const Stored* image, Index pixel) const {
    for (int i = 0; i < taps_.down.taps; ++i) {
      const Stored* first = image + taps_.down.sources[i][pixel] + taps_.across.sources[0][pixel];
      for (Index at = 0; at < 2 * depth_; at += 64 / sizeof(Stored)) hwy::Prefetch(first + at);
    }
  }

  template <class Stored>
  HWY_NOINLINE bool sum_deep(const Stored* input, Range pixels, Lane* to) const {
    std::array<const Stored*, Taps::kMostTaps * Taps::kMostTaps> sources;
    std::array<Lane, Taps::kMostTaps * Taps::kMostTaps> weights;
    const Stored* image = input + first_;
    const Index depth = depth_;
    for (Index pixel = pixels.start; pixel < pixels.stop; ++pixel, to += depth) {
      if (depth <= 64) prefetch_taps(image, std::min(pixel + 8, taps_.pixels.size() - 1));
      Index count = 0;
      taps_.for_each_tap(pixel, [&](Index source, Lane weight) {
        sources[count] = image + source;
        weights[count++] = weight;
      });
      L::sum_vectors(
          ceil_div(depth, L::kCount), weights.data(), count, {}, 0,
          [&](Index tap) HWY_ATTR { return sources[tap]; },
          [=](Index k, typename L::Vector sum) HWY_ATTR { L::store(sum, to + k * L::kCount); });
    }
    return true;
  }

  // The same for two by two neighbours of a few vectors each, where listing the taps would cost more than
  // summing them.
  template <class Stored>
  HWY_NOINLINE bool sum_deep_squares(const Stored* input, Range pixels, Lane* HWY_RESTRICT to) const {
    const Taps& taps = taps_;
    const Index depth = depth_;
    const Index row = images_.y_stride();
    const Index last = taps.pixels.size() - 1;
    const auto corner = [&, image = input + first_](Index pixel) HWY_ATTR {
      return image + taps.down.sources[0][pixel] + taps.across.sources[0][pixel];
    };
    const auto weight = [](const typename Taps::Axis& axis, int tap, Index pixel)
                            HWY_ATTR { return hn::Set(L::kTag, axis.weights[tap][pixel]); };
    auto spoilt = hn::Zero(L::kTag);
    for (Index pixel = pixels.start; pixel < pixels.stop; ++pixel, to += depth) {
      const Stored* first = corner(pixel);
      const Stored* later = corner(std::min(pixel + 8, last));
      for (Index c = 0; c < depth; c += L::kCount) {
        auto sum = hn::Zero(L::kTag);
        for (int i = 0; i < 2; ++i) {
          hwy::Prefetch(later + i * row + c);
          hwy::Prefetch(later + i * row + depth + c);
          const auto along = hn::MulAdd(weight(taps.across, 1, pixel), L::load(first + i * row + depth + c),
                                        weight(taps.across, 0, pixel) * L::load(first + i * row + c));
          sum = hn::MulAdd(weight(taps.down, i, pixel), along, sum);
        }
        L::store(sum, to + c);
        spoilt = spoilt + sum;
      }
    }
    return hn::AllFalse(L::kTag, hn::IsNaN(spoilt));
  }

  template <class Stored>
  HWY_NOINLINE bool sum_shallow(const Stored* input, Range pixels, Lane* HWY_RESTRICT to) const {
    const hn::CappedTag<Lane, 4> tag;
    const typename Taps::Axis& down = taps_.down;
    const typename Taps::Axis& across = taps_.across;
    const Index depth = depth_;
    auto spoilt = hn::Zero(tag);
    for (Index pixel = pixels.start; pixel < pixels.stop; ++pixel, to += depth) {
      for (Index c = 0; c < depth; c += hn::MaxLanes(tag)) {
        auto sum = hn::Zero(tag);
        for (int i = 0; i < down.taps; ++i) {
          const Stored* row = input + first_ + down.sources[i][pixel] + c;
          auto along = hn::Zero(tag);
          for (int j = 0; j < across.taps; ++j)
            along = hn::MulAdd(hn::Set(tag, across.weights[j][pixel]),
                               load_pixel(tag, row + across.sources[j][pixel]), along);
          sum = hn::MulAdd(hn::Set(tag, down.weights[i][pixel]), along, sum);
        }
        hn::StoreU(sum, tag, to + c);
        spoilt = spoilt + sum;
      }
    }
    return hn::AllFalse(tag, hn::IsNaN(spoilt));
  }

  void write(Range pixels, Index channel) {
    const Index first = patches_.flat({taps_.patch, 0, taps_.pixels.start + pixels.start, channel});
    const bool is_lane = out_.dtype() == dtype_of<Lane>();
    if (patches_.x_stride() == depth_) {
      const Index count = pixels.size() * depth_;
      return is_lane ? void(std::copy_n(sums_.data(), count, out_.data<Lane>() + first))
                     : write_values(out_, {first, count}, sums_.data());
    }
    const Index plane = patches_.channel_stride();
    if (is_lane)
      return transpose_matrix(sums_.data(), depth_, pixels.size(), depth_, out_.data<Lane>() + first, plane);
    Scratch<Lane> turned(pixels.size() * depth_);
    transpose_matrix(sums_.data(), depth_, pixels.size(), depth_, turned.data(), pixels.size());
    for (Index c = 0; c < depth_; ++c)
      write_values(out_, {first + c * plane, pixels.size()}, turned.data() + c * pixels.size());
  }

  const Tensor& input_;
  const ImageGeometry& images_;
  const Taps& taps_;
  const Taps& next_;
  const ImageGeometry& patches_;
  TensorBuilder& out_;
  Index depth_;
  Index overrun_;    ///< How far a vector may read past the channels of the last tap.
  Index first_ = 0;  ///< Of the image, or of its plane.

  Scratch<Lane> sums_;
};

void sum_float_patch(const Tensor& input, const ImageGeometry& images, const PatchTaps<float>& taps,
                     const PatchTaps<float>& next, const ImageGeometry& patches, TensorBuilder& out) {
  PatchWorker<float>(input, images, taps, next, patches, out).run();
}
void sum_double_patch(const Tensor& input, const ImageGeometry& images, const PatchTaps<double>& taps,
                      const PatchTaps<double>& next, const ImageGeometry& patches, TensorBuilder& out) {
  PatchWorker<double>(input, images, taps, next, patches, out).run();
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(sum_float_patch);
HWY_EXPORT(sum_double_patch);

void sum_patch_taps(const Tensor& input, const ImageGeometry& images, const PatchTaps<float>& taps,
                    const PatchTaps<float>& next, const ImageGeometry& patches, TensorBuilder& out) {
  HWY_DYNAMIC_DISPATCH(sum_float_patch)(input, images, taps, next, patches, out);
}
void sum_patch_taps(const Tensor& input, const ImageGeometry& images, const PatchTaps<double>& taps,
                    const PatchTaps<double>& next, const ImageGeometry& patches, TensorBuilder& out) {
  HWY_DYNAMIC_DISPATCH(sum_double_patch)(input, images, taps, next, patches, out);
}

}  // namespace fovea::simd
#endif
