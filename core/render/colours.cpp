#include "core/render/colours.h"

#include <bit>
#include <cmath>

namespace fovea {
namespace {

std::array<Argb, 256> ramp_through(const std::vector<Argb>& anchors) {
  std::array<Argb, 256> table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double at = static_cast<double>(i * (anchors.size() - 1)) / 255;
    const std::size_t below = std::min(static_cast<std::size_t>(at), anchors.size() - 2);
    table[i] = 0xff000000 | blend(anchors[below], anchors[below + 1], at - static_cast<double>(below));
  }
  return table;
}

Argb special_colour(double value) {
  return std::isnan(value) ? kNanColour : (value > 0 ? kPlusInfinityColour : kMinusInfinityColour);
}

void colour_logarithms(const Colouring& colouring, const double* values, Index channels, Index count,
                       Argb* out) {
  const auto scaled = [knee = colouring.knee](double value) {
    return std::copysign(std::log(std::abs(value) + knee) - std::log(knee), value);
  };
  std::vector<double> logarithms(channels * count);
  std::transform(values, values + logarithms.size(), logarithms.begin(), scaled);
  colour_cells({colouring.map, scaled(colouring.lo), scaled(colouring.hi)}, logarithms.data(), channels,
               count, out);
}

}  // namespace

Argb blend(Argb a, Argb b, double share) {
  Argb mixed = 0;
  for (const int shift : {0, 8, 16, 24})
    mixed |= static_cast<Argb>(std::lround(std::lerp(a >> shift & 0xff, b >> shift & 0xff, share))) << shift;
  return mixed;
}

const std::array<Argb, 256>& colour_table(ColourMap map) {
  // Viridis is by Nathaniel Smith and Stéfan van der Walt; the diverging anchors are Cynthia Brewer's RdBu.
  static const std::array kTables = {
      ramp_through({0x000000, 0xffffff}),
      ramp_through(
          {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}),
      ramp_through({0x2166ac, 0x67a9cf, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xef8a62, 0xb2182b})};
  return kTables[static_cast<std::size_t>(map)];
}

std::optional<Colouring> natural_colouring(const Spec& spec) {
  if (spec.dtype == DType::boolean) return Colouring{ColourMap::grey, 0, 1};
  if ((spec.dtype != DType::uint8 && spec.dtype != DType::uint16) || spec.shape.rank() < 2)
    return std::nullopt;
  const int white = spec.white > 0 ? spec.white : (spec.dtype == DType::uint8 ? 255 : 65535);
  return Colouring{ColourMap::grey, 0, static_cast<double>(white)};
}

Colouring fitted_colouring(const Spec& spec, const Statistics& statistics, Index channels) {
  const double lo = statistics.lo;
  const double hi = statistics.hi;
  if (channels == 1 && lo < 0 && hi > 0 && std::max(-lo, hi) < 8 * std::min(-lo, hi)) {
    return {ColourMap::diverging, -std::max(-lo, hi), std::max(-lo, hi)};
  }
  const ColourMap map = channels > 1 || spec.dtype == DType::uint8 || spec.dtype == DType::uint16
                            ? ColourMap::grey
                            : ColourMap::viridis;
  if (lo == hi) return {map, std::min(lo, 0.0), hi == 0 ? 1 : std::max(hi, 0.0)};
  return {map, lo, hi};
}

void colour_cells(const Colouring& colouring, const double* values, Index channels, Index count, Argb* out) {
  if (colouring.knee > 0) return colour_logarithms(colouring, values, channels, count, out);
  constexpr std::uint64_t kExponentUnit = std::uint64_t{1} << 52;
  constexpr std::uint64_t kExponentBits = 0x7ff * kExponentUnit;
  // Halved, so that the widest float64 range does not overflow.
  const double half_lo = colouring.lo / 2;
  const double gain = std::min(255 / (colouring.hi / 2 - half_lo), std::numeric_limits<double>::max());
  const auto level = [=](double value) {
    const double scaled = (value / 2 - half_lo) * gain + 0.5;
    return static_cast<Argb>(static_cast<int>(std::min(255.0, std::max(0.0, scaled))));
  };
  const auto& table = colour_table(channels == 1 ? colouring.map : ColourMap::grey);
  if (channels < 3) {
    for (Index i = 0; i < count; ++i) out[i] = table[level(values[i])];
  } else if (colouring.photo && channels == 3) {
    const auto undone = [&](Index c, Index i) {
      const double share = values[c * count + i] * colouring.photo->deviation[c] + colouring.photo->mean[c];
      return static_cast<Argb>(static_cast<int>(std::min(255.0, std::max(0.0, 255 * share + 0.5))));
    };
    for (Index i = 0; i < count; ++i)
      out[i] = 0xff000000 | undone(0, i) << 16 | undone(1, i) << 8 | undone(2, i);
  } else {
    for (Index i = 0; i < count; ++i)
      out[i] =
          0xff000000 | level(values[i]) << 16 | level(values[count + i]) << 8 | level(values[2 * count + i]);
  }
  for (Index i = 0; channels % 2 == 0 && i < count; ++i) {
    const Argb alpha = level(values[(channels - 1) * count + i]);
    const auto faded = [&](int shift) { return ((out[i] >> shift & 0xff) * alpha + 127) / 255 << shift; };
    out[i] = alpha << 24 | faded(16) | faded(8) | faded(0);
  }
  // Most rows are finite throughout, and this test of them has no branch.
  std::uint64_t carries = 0;
  for (Index i = 0; i < channels * count; ++i)
    carries |= (std::bit_cast<std::uint64_t>(values[i]) & kExponentBits) + kExponentUnit;
  for (Index i = 0; carries >> 63 != 0 && i < channels * count; ++i) {
    if (!std::isfinite(values[i]) && out[i % count] != kNanColour) out[i % count] = special_colour(values[i]);
  }
}

}  // namespace fovea
