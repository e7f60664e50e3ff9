#include "core/ops/glimpse/fill.h"
#include "gpu/kernels/access.h"
#include "gpu/kernels/glimpse_fill.h"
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
FOVEA_RARE Moments merged(const Moments& a, const Moments& b) {
  if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
  const double share_a = a.count / (a.count + b.count);
  const double share_b = b.count / (a.count + b.count);
  const double half_gap = b.mean / 2 - a.mean / 2;
  const double half_within =
      std::hypot(std::sqrt(share_a) * (a.sigma / 2), std::sqrt(share_b) * (b.sigma / 2));
  return {a.count + b.count, std::fmin(a.lo, b.lo), std::fmax(a.hi, b.hi),
          2 * (a.mean / 2 + share_b * half_gap),
          2 * std::hypot(half_within, std::sqrt(share_a * share_b) * half_gap)};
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

struct FromFloat32 {
  const float* values;
  FOVEA_DEVICE float operator()(Index i) const { return load(values + i); }
};

struct FromAnyType {
  Elements values;
  FOVEA_DEVICE double operator()(Index i) const { return values.at<double>(i); }
};

struct FromMoments {
  const Moments* parts;
};

// The source as [groups, positions, channels], cut into pieces of positions and strips of channels.
struct Pieces {
  Index groups;
  Index positions;
  Index channels;
  Divisor groups_per_image;
  const bool* wanted;
  int strip = static_cast<int>(std::min<Index>(channels, kBlockThreads));
  int lanes = kBlockThreads / strip;  ///< Threads that share a channel.
  Index length = Index{256} * lanes;
  Divisor strips{ceil_div(channels, strip)};
  Divisor per_group{ceil_div(positions, length)};

  FOVEA_HD Index count() const { return groups * per_group.value() * strips.value(); }
};

// Writes [groups, pieces, channels].
template <class Source>
struct MomentsKernel {
  static constexpr int kThreads = kBlockThreads;
  struct Shared {
    std::array<Moments, kThreads> moments;
  };

  Pieces p;
  Source source;
  Moments* out;

  FOVEA_DEVICE Moments measure(Index first, Index step, Index stop) const {
    if constexpr (std::is_same_v<Source, FromMoments>) {
      Moments total{};
      for (Index i = first; i < stop; i += step) total = merged(total, load(source.parts + i));
      return total;
    } else {
      using Real = decltype(source(0));
      std::conditional_t<sizeof(Real) == 4, FloatMoments, RunningMoments> running;
      for (Index i = first; i < stop; i += 4 * step) {
        Quad<Real> values;
        FOVEA_UNROLL
        for (int k = 0; k < 4; ++k)
          values[k] = i + k * step < stop ? source(i + k * step) : std::numeric_limits<Real>::quiet_NaN();
        FOVEA_UNROLL
        for (int k = 0; k < 4; ++k) running.add(values[k]);
      }
      return running.moments();
    }
  }

  FOVEA_DEVICE void operator()(Team& block, Shared& shared) const {
    for (Index item = block.index(); item < p.count(); item += block.count()) {
      const Division strip = p.strips.divide(item);
      const Division piece = p.per_group.divide(strip.quotient);
      const Index group_start = piece.quotient * p.positions;
      const Index left = strip.remainder * p.strip;
      const Index stop = (group_start + std::min(p.positions, (piece.remainder + 1) * p.length)) * p.channels;
      const Index image = p.groups_per_image.divide(piece.quotient).quotient;
      block.each([&](int t) {
        const bool busy =
            t / p.strip < p.lanes && left + t % p.strip < p.channels && (!p.wanted || load(p.wanted + image));
        const Index first =
            (group_start + piece.remainder * p.length + t / p.strip) * p.channels + left + t % p.strip;
        store(&shared.moments[t], busy ? measure(first, p.lanes * p.channels, stop) : Moments{});
      });
      for (int lanes = p.lanes; lanes > 1; lanes = (lanes + 1) / 2) {
        block.barrier();
        block.each([&](int t) {
          if (t < lanes / 2 * p.strip)
            store(&shared.moments[t],
                  merged(load(&shared.moments[t]), load(&shared.moments[t + (lanes + 1) / 2 * p.strip])));
        });
      }
      block.each([&](int t) {
        if (t < p.strip && left + t < p.channels)
          store(out + strip.quotient * p.channels + left + t, load(&shared.moments[t]));
      });
      block.barrier();
    }
  }
};

template <class Source>
DeviceArray<Moments> measure_pieces(const Pieces& pieces, Source source) {
  auto parts = DeviceArray<Moments>::of(pieces.groups * pieces.per_group.value() * pieces.channels);
  launch(MomentsKernel<Source>{pieces, source, parts.data()}, pieces.count());
  if (pieces.per_group.value() == 1) return parts;
  return measure_pieces(Pieces{pieces.groups, pieces.per_group.value(), pieces.channels,
                               pieces.groups_per_image, pieces.wanted},
                        FromMoments{parts.data()});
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
  const Index planes = in.channels_first ? in.channels : 1;
  const Pieces pieces{in.images * planes, in.height * in.width, in.x_stride(), Divisor(planes), wanted};
  const auto moment_array = images.dtype == DType::float32
                                ? measure_pieces(pieces, FromFloat32{images.data<float>()})
                                : measure_pieces(pieces, FromAnyType{Elements(images)});
  auto range_array = DeviceArray<FillRange>::of(in.images * in.channels);
  const Moments* moments = moment_array.data();
  FillRange* ranges = range_array.data();
  const Index channels = in.channels;
  const bool across_channels = geometry.noise == Noise::uniform;
  launch_each(in.images, [=] FOVEA_LAMBDA(Index image) {
    Moments all{};
    for (Index c = 0; across_channels && c < channels; ++c)
      all = merged(all, load(moments + image * channels + c));
    for (Index c = 0; c < channels; ++c) {
      const Moments m = across_channels ? all : load(moments + image * channels + c);
      store(ranges + image * channels + c, FillRange{m.lo, m.hi, m.mean, m.sigma});
    }
  });
  return range_array;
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
