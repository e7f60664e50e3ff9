#include "core/ops/glimpse/locate.h"

#include <bit>
#include <span>

#include <cmath>
#include "core/tensor/values.h"

namespace fovea {
namespace {

// A find must be this many bits less likely than a chance one.
constexpr double kMarginBits = 12;
constexpr Index kProbesEachWay = 8;
constexpr Index kMostPlacesTried = 20000;

bool same_value(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

struct PixelKey {
  std::uint64_t hash = 0;
  bool has_fraction = false;
};

PixelKey key_of(const Tensor& tensor, const ImageGeometry& shape, Pixel pixel) {
  PixelKey key;
  for (pixel.channel = 0; pixel.channel < shape.channels; ++pixel.channel) {
    // Through float32, which is what frameworks give back for any image.
    const auto value = static_cast<float>(operand(tensor, shape.flat(pixel)));
    key.hash = (key.hash + (std::isnan(value) ? 1 : std::bit_cast<std::uint32_t>(value + 0.0F))) *
               0x9e3779b97f4a7c15U;
    key.has_fraction |= value != std::trunc(value);
  }
  return key;
}

}  // namespace

// The places of each distinct pixel of one image.
class GlimpseLocator::PixelIndex {
 public:
  struct Place {
    std::uint64_t hash;
    Index position;
    std::strong_ordering operator<=>(const Place& other) const {
      return std::tie(hash, position) <=> std::tie(other.hash, other.position);
    }
    bool operator==(const Place&) const = default;
  };

  PixelIndex(const Tensor& images, const ImageGeometry& shape, Index image)
      : places_(shape.height * shape.width) {
    for (Index i = 0; i < std::ssize(places_); ++i)
      places_[i] = {key_of(images, shape, {image, 0, i}).hash, i};
    std::ranges::sort(places_);
  }

  std::span<const Place> places_of(PixelKey key) const {
    const auto first = std::ranges::lower_bound(places_, key.hash, {}, &Place::hash);
    return {first, std::ranges::upper_bound(places_, key.hash, {}, &Place::hash)};
  }

  // How surprising it is, in bits, to meet this pixel at a given place. Equal fractions are all but never
  // chance.
  double surprise(PixelKey key) const {
    const auto count = static_cast<double>(places_of(key).size());
    return std::log2(static_cast<double>(places_.size()) / std::max(count, 1.0)) +
           (key.has_fraction && count == 1 ? kMarginBits : 0);
  }

 private:
  std::vector<Place> places_;
};

GlimpseLocator::GlimpseLocator(Tensor images, Tensor observed, const GlimpseGeometry& geometry,
                               const Context& context)
    : images_(std::move(images)), observed_(std::move(observed)), geometry_(geometry), context_(context) {
  GlimpseGeometry gaussian = geometry;
  gaussian.noise = Noise::gaussian;
  ranges_ = fill_ranges(images_, gaussian, std::vector(geometry.glimpses.images, Window{{-1, 0}, {-1, 0}}),
                        context);
}

Overlay GlimpseLocator::overlay(Index glimpse, const Window& window) const {
  const ImageGeometry& in = geometry_.in;
  const ImageGeometry& shape = geometry_.glimpses;
  const Index image = geometry_.image_of(glimpse);
  const Window inside = window.cut_to(in);
  Overlay result{.copied_pixels = inside.rows.size() * inside.columns.size()};
  const bool narrowed = images_.dtype() == DType::float64 && observed_.dtype() == DType::float32;
  const auto channels = std::span(*ranges_).subspan(image * in.channels, in.channels);
  const double lo = std::ranges::min(channels, {}, &FillRange::lo).lo;
  const double hi = std::ranges::max(channels, {}, &FillRange::hi).hi;
  const double corner = result.copied_pixels > 0 ? operand(images_, in.flat({image, 0, 0, 0})) : 0;
  // From the middle row outwards, since margins are often blank and agree anywhere.
  for (Index i = 0; i < inside.rows.size(); ++i) {
    const Index y = inside.rows.start + (inside.rows.size() / 2 + i) % inside.rows.size();
    for (Index x = inside.columns.start; x < inside.columns.stop; ++x) {
      for (Index c = 0; c < in.channels; ++c) {
        const double want = operand(images_, in.flat({image, y, x, c}));
        const double got =
            operand(observed_, shape.flat({glimpse, y - window.rows.start, x - window.columns.start, c}));
        if (!same_value(got, narrowed ? static_cast<float>(want) : want)) return {.copies_agree = false};
        result.telling_copies += want != corner ? 1 : 0;
      }
    }
  }
  if (window.is_inside(in)) return result;
  const double slack = 1e-6 * std::max(std::abs(lo), std::abs(hi));
  for (Index flat = glimpse * shape.image_size(); flat < (glimpse + 1) * shape.image_size() && result.fits();
       ++flat) {
    const Pixel cell = shape.pixel(flat);
    if (inside.contains(window.rows.start + cell.y, window.columns.start + cell.x)) continue;
    const double value = operand(observed_, flat);
    result.fill_is_zero &= value == 0;
    result.fill_is_in_range &= value >= lo - slack && value <= hi + slack;
  }
  return result;
}

Noise GlimpseLocator::likelier_noise(const std::vector<Window>& windows) const {
  const ImageGeometry& shape = geometry_.glimpses;
  double gaussian_lead = 0;
  for (Index flat = 0; flat < observed_.size(); ++flat) {
    const Pixel cell = shape.pixel(flat);
    const Window& window = windows[cell.image];
    if (window.cut_to(geometry_.in).contains(window.rows.start + cell.y, window.columns.start + cell.x))
      continue;
    const FillRange& range = (*ranges_)[geometry_.image_of(cell.image) * shape.channels + cell.channel];
    const double value = operand(observed_, flat);
    const double z = (value - range.mean) / range.sigma;
    // Clamping piles gaussian values up at the ends, and never lets one past them.
    const double lead = value == range.lo || value == range.hi
                            ? 2
                            : std::log((range.hi - range.lo) / range.sigma / std::sqrt(kTwoPi)) - z * z / 2;
    gaussian_lead += value < range.lo || value > range.hi ? -10 : (std::isfinite(lead) ? lead : 0);
  }
  return gaussian_lead > 0 ? Noise::gaussian : Noise::uniform;
}

GlimpseLocator::Find GlimpseLocator::find(Index glimpse, const PixelIndex& index) const {
  const ImageGeometry& shape = geometry_.glimpses;
  const auto window_from = [&](Index top, Index left) {
    return Window{{top, top + shape.height}, {left, left + shape.width}};
  };
  const auto evidence_in = [&](const Window& window) {
    const Window inside = window.cut_to(geometry_.in);
    double bits = 0;
    for (Index i = 0; i < inside.rows.size() * inside.columns.size() && bits < 200; ++i) {
      const Pixel cell{glimpse, inside.rows.start + i / inside.columns.size() - window.rows.start,
                       inside.columns.start + i % inside.columns.size() - window.columns.start};
      bits += index.surprise(key_of(observed_, shape, cell));
    }
    return bits - std::log2(static_cast<double>((geometry_.in.height + shape.height) *
                                                (geometry_.in.width + shape.width)));
  };

  // Some cells of the glimpse, rarest first; one that lies inside the image gives the window away.
  std::vector<std::pair<Pixel, std::span<const PixelIndex::Place>>> probes;
  const Index down = std::min(shape.height, kProbesEachWay);
  const Index across = std::min(shape.width, kProbesEachWay);
  for (Index i = 0; i < down * across; ++i) {
    const Pixel cell{glimpse, i / across * (shape.height - 1) / std::max<Index>(1, down - 1),
                     i % across * (shape.width - 1) / std::max<Index>(1, across - 1)};
    probes.emplace_back(cell, index.places_of(key_of(observed_, shape, cell)));
  }
  std::ranges::stable_sort(probes, {}, [](const auto& probe) { return probe.second.size(); });

  Find best;
  const Window far_away = window_from(-shape.height, -shape.width);
  if (overlay(glimpse, far_away).fill_is_zero) return {far_away, 0};
  Index tried = 0;
  for (const auto& [cell, places] : probes) {
    for (const PixelIndex::Place& place : places) {
      const Window window = window_from(place.position / geometry_.in.width - cell.y,
                                        place.position % geometry_.in.width - cell.x);
      const Window inside = window.cut_to(geometry_.in);
      if (++tried > kMostPlacesTried) return best;
      if (inside.rows.size() * inside.columns.size() <= best.copied_pixels) continue;
      const Overlay laid = overlay(glimpse, window);
      if (!laid.fits()) continue;
      // Noise can be anything, so beside it the copied part must speak for itself.
      const double evidence = evidence_in(window);
      if (laid.fill_is_zero || evidence >= kMarginBits) best = {window, laid.copied_pixels, evidence};
      if (best.copied_pixels == shape.height * shape.width) return best;
    }
  }
  return best;
}

std::optional<std::vector<Window>> GlimpseLocator::find_windows() const {
  std::vector<Window> windows;
  double evidence = 0;
  for (Index image = 0; image < geometry_.in.images; ++image) {
    context_.check();
    const PixelIndex index(images_, geometry_.in, image);
    const Range glimpses = geometry_.glimpses_of(image);
    for (Index glimpse = glimpses.start; glimpse < glimpses.stop; ++glimpse) {
      context_.check();
      const Find found = find(glimpse, index);
      if (found.copied_pixels < 0) return std::nullopt;
      windows.push_back(found.window);
      evidence += found.evidence;
    }
  }
  return evidence >= kMarginBits ? std::optional(windows) : std::nullopt;
}

}  // namespace fovea
