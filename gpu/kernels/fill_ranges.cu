#include "core/ops/glimpse/fill.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/glimpse_fill.h"
#include "gpu/kernels/interleaving.h"
#include "gpu/runtime/measurements.h"

// Each image's statistics in one pass over it: threads keep sums, and blocks merge them in a fixed order.
namespace fovea::gpu {
namespace {

struct Moments {
  double count;
  double lo;
  double hi;
  double mean;
  double sigma;
};

// In halves and through hypot, so that no float64 image can overflow it.
FOVEA_RARE Moments merged_with_care(Moments a, Moments b) {
  const double share_a = a.count / (a.count + b.count);
  const double share_b = b.count / (a.count + b.count);
  const double half_gap = b.mean / 2 - a.mean / 2;
  const double half_within =
      std::hypot(std::sqrt(share_a) * (a.sigma / 2), std::sqrt(share_b) * (b.sigma / 2));
  return {a.count + b.count, std::fmin(a.lo, b.lo), std::fmax(a.hi, b.hi),
          2 * (a.mean / 2 + share_b * half_gap),
          2 * std::hypot(half_within, std::sqrt(share_a * share_b) * half_gap)};
}

FOVEA_DEVICE Moments merged(const Moments& a, const Moments& b) {
  if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
  const double lo = std::fmin(a.lo, b.lo);
  const double hi = std::fmax(a.hi, b.hi);
  if (lo != hi && !(hi - lo > 1e-100 && hi - lo < 1e100)) return merged_with_care(a, b);
  const double each = 1 / (a.count + b.count);
  const double share_a = a.count * each;
  const double share_b = b.count * each;
  const double gap = b.mean - a.mean;
  return {
      a.count + b.count, lo, hi, a.mean + share_b * gap,
      std::sqrt(share_a * a.sigma * a.sigma + share_b * b.sigma * b.sigma + share_a * share_b * gap * gap)};
}

// Sums about the first value keep sigma accurate under a far larger mean. They are scaled by a power of two,
// so that the squares of float64 values neither overflow nor vanish.
class RunningMoments {
 public:
  FOVEA_DEVICE void add(double value) {
    if (!std::isfinite(value)) return;
    if (count_ == 0) lo_ = hi_ = first_ = value;
    ++count_;
    lo_ = std::fmin(lo_, value);
    hi_ = std::fmax(hi_, value);
    const double half_gap = value / 2 - first_ / 2;
    while (std::abs(half_gap) * scale_ > 0x1p400) {
      scale_ *= 0x1p-500;
      sum_ *= 0x1p-500;
      squares_ *= 0x1p-1000;
    }
    const double scaled = half_gap * scale_;
    sum_ += scaled;
    squares_ = std::fma(scaled, scaled, squares_);
  }

  FOVEA_DEVICE Moments moments() const {
    if (count_ == 0) return {};
    const double n = count_;
    const double centre = sum_ / n;
    return {n, lo_, hi_, 2 * (first_ / 2 + centre / scale_),
            2 * (std::sqrt(std::fmax(0.0, squares_ / n - centre * centre)) / scale_)};
  }

 private:
  int count_ = 0;
  double first_ = 0;
  double lo_ = 0;
  double hi_ = 0;
  double scale_ = 0x1p600;
  double sum_ = 0;
  double squares_ = 0;
};

// A float's squares need no scaling in double, and its extremes no double at all.
class FloatMoments {
 public:
  FOVEA_DEVICE void add(float value) {
    if (!std::isfinite(value)) return;
    if (count_++ == 0) first_ = lo_ = hi_ = value;
    lo_ = std::fmin(lo_, value);
    hi_ = std::fmax(hi_, value);
    const double gap = value - first_;
    sum_ += gap;
    squares_ = std::fma(gap, gap, squares_);
  }

  FOVEA_DEVICE Moments moments() const {
    if (count_ == 0) return {};
    const double n = count_;
    const double centre = sum_ / n;
    return {n, lo_, hi_, first_ + centre, std::sqrt(std::fmax(0.0, squares_ / n - centre * centre))};
  }

 private:
  int count_ = 0;
  float lo_ = 0;
  float hi_ = 0;
  double first_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

// The source as [groups, positions, channels].
struct Pieces {
  Index groups;
  Index positions;
  Index channels;
};

struct Merge {
  FOVEA_DEVICE Moments operator()(const Moments& a, const Moments& b) const { return merged(a, b); }
};

// A group of threads merges some of the pieces of one channel.
struct MergeKernel : PlainKernel {
  static constexpr Index kTerms = 4;

  Pieces pieces;
  const Moments* from;
  Moments* to;
  int group_bits;
  Divisor channels{pieces.channels};
  Divisor parts{ceil_div(pieces.positions, kTerms << group_bits)};
  Index count = pieces.groups * parts.value() * pieces.channels;

  FOVEA_DEVICE Moments share_of(Index result, int lane) const {
    const auto [line, channel] = channels.divide(result);
    const auto [group, part] = parts.divide(line);
    Moments total{};
    for (Index at = (part << group_bits) + lane; at < pieces.positions; at += parts.value() << group_bits)
      total = merged(total, load(from + (group * pieces.positions + at) * pieces.channels + channel));
    return total;
  }

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    const int last_lane = (1 << group_bits) - 1;
    for (Index first = block.index() * kThreads; first >> group_bits < count;
         first += block.count() * kThreads) {
      const auto result_of = [&](int t) { return (first + t) >> group_bits; };
      Local<Moments> total;
      block.each([&](int t) {
        total[t] = result_of(t) < count ? share_of(result_of(t), t & last_lane) : Moments{};
      });
      block.reduce(last_lane + 1, total, Merge());
      block.each([&](int t) {
        if ((t & last_lane) == 0 && result_of(t) < count) store(to + result_of(t), total[t]);
      });
    }
  }
};

DeviceArray<Moments> merged_pieces(const DeviceArray<Moments>& moments, const Pieces& pieces) {
  if (pieces.positions == 1) return moments;
  const Index group = std::min<Index>(ceil_div(pieces.positions, MergeKernel::kTerms), Index{kBlockThreads});
  MergeKernel kernel{{},
                     pieces,
                     moments.data(),
                     nullptr,
                     static_cast<int>(std::bit_width(static_cast<unsigned>(group - 1)))};
  const auto fewer = DeviceArray<Moments>::of(kernel.count);
  kernel.to = fewer.data();
  launch(kernel, ceil_div(kernel.count << kernel.group_bits, kBlockThreads));
  return merged_pieces(fewer, {pieces.groups, kernel.parts.value(), pieces.channels});
}

// Gives [groups, channels]. Its threads depend on the shape alone, and so does the rounding.
template <class Real, class Source>
DeviceArray<Moments> measure_pieces(Source source, const Pieces& pieces, Index groups_an_image,
                                    const bool* wanted) {
  constexpr int kAtOnce = 8;
  constexpr Index kManyThreads = Index{1} << 18;
  const Index terms = std::clamp<Index>(pieces.groups * pieces.positions * pieces.channels / kManyThreads,
                                        2 * Index{kAtOnce}, 256);
  const Index lanes = std::max<Index>(1, ceil_div(pieces.positions, terms));
  const Interleaving shares(pieces.groups, pieces.positions, pieces.channels, lanes);
  const auto moments = DeviceArray<Moments>::of(shares.threads());
  launch_each(shares.threads(), [source, shares, wanted, images = Divisor(groups_an_image),
                                 to = moments.data()] FOVEA_LAMBDA(Index thread) {
    const Interleaving::Share share = shares.share_of(thread);
    const int count = !wanted || load(wanted + images.divide(share.outer).quotient) ? share.count : 0;
    std::conditional_t<sizeof(Real) == 4, FloatMoments, RunningMoments> running;
    for (int first = 0; first < count; first += kAtOnce) {
      Pack<Real, kAtOnce> values;
      FOVEA_UNROLL
      for (int i = 0; i < kAtOnce; ++i)
        values[i] = source.template at<Real>(share.first + std::min(first + i, count - 1) * shares.step());
      FOVEA_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        if (first + i < count) running.add(values[i]);
      }
    }
    store(to + thread, running.moments());
  });
  return merged_pieces(moments, {pieces.groups, lanes, pieces.channels});
}

DeviceArray<bool> images_with_fill(const GlimpseGeometry& geometry, const Window* windows) {
  auto flag_array = DeviceArray<bool>::of(geometry.in.images);
  bool* flags = flag_array.data();
  launch_each(geometry.in.images, [=] FOVEA_LAMBDA(Index image) {
    const Range glimpses = geometry.glimpses_of(image);
    bool inside = true;
    for (Index level = 0; level < geometry.scales; ++level) {
      for (Index i = glimpses.start; inside && i < glimpses.stop; ++i)
        inside = load(windows + level * geometry.glimpses.images + i).is_inside(geometry.in);
    }
    store(flags + image, !inside);
  });
  return flag_array;
}

DeviceArray<FillRange> measure_ranges(const GlimpseGeometry& geometry, const DeviceTensor& images,
                                      const bool* wanted) {
  const ImageGeometry& in = geometry.in;
  // A uniform fill follows all of an image's channels together.
  const bool is_joint = geometry.noise == Noise::uniform;
  const Index planes = in.channels_first && !is_joint ? in.channels : 1;
  const Pieces pieces = is_joint ? Pieces{in.images, in.image_size(), 1}
                                 : Pieces{in.images * planes, in.height * in.width, in.x_stride()};
  DeviceArray<Moments> moments;
  const auto measure = [&]<class Stored>(Stored) {
    moments = measure_pieces<RealFor<Stored>>(Values<Stored>(images), pieces, planes, wanted);
  };
  if (is_floating(images.dtype)) {
    visit_floats(images.dtype, measure);
  } else if (images.dtype == DType::uint8) {
    measure(std::uint8_t{});
  } else {
    moments = measure_pieces<double>(Elements(images), pieces, planes, wanted);
  }
  auto ranges = DeviceArray<FillRange>::of(in.images * in.channels);
  launch_each(in.images * in.channels, [sharers = Divisor(is_joint ? in.channels : 1), from = moments.data(),
                                        to = ranges.data()] FOVEA_LAMBDA(Index i) {
    const Moments own = load(from + sharers.divide(i).quotient);
    store(to + i, FillRange{own.lo, own.hi, own.mean, own.sigma});
  });
  return ranges;
}

}  // namespace

DeviceArray<FillRange> device_fill_ranges(const GlimpseGeometry& geometry, const DeviceTensor& images,
                                          const Window* windows, bool reuses) {
  if (geometry.noise == Noise::zero) return {};
  if (!reuses || !images.measurements)
    return measure_ranges(geometry, images, images_with_fill(geometry, windows).data());
  return {images.measurements->of(fill_ranges_key(0, geometry),
                                  [&] { return measure_ranges(geometry, images, nullptr).memory; })};
}

}  // namespace fovea::gpu
