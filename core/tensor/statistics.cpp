#include "core/tensor/statistics.h"

#include <fmt/core.h>

#include <cmath>
#include <mutex>
#include <numeric>

#include "core/base/cache.h"
#include "core/base/memory.h"
#include "core/simd/arrays.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kPieceElements = Index{1} << 18;
constexpr Index kReadAtOnce = Index{1} << 13;

// Sums are taken about one of the values, which keeps sigma accurate under a far larger mean.
void settle(Statistics& s, double shift, long double sum, long double squares) {
  if (s.finite == 0) return;
  s.mean = shift + sum / s.finite;
  s.squared_deviations = std::max(0.0L, squares - sum * sum / s.finite);
}

Statistics measure_carefully(const Tensor& tensor, Run run) {
  std::vector<double> values(run.count);
  read_values(tensor, run, values.data());
  Statistics s;
  double shift = 0;
  long double sum = 0;
  long double squares = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      ++(std::isnan(value) ? s.nans : s.infinities);
      continue;
    }
    if (s.finite++ == 0) shift = s.lo = s.hi = value;
    s.lo = std::min(s.lo, value);
    s.hi = std::max(s.hi, value);
    const long double shifted = static_cast<long double>(value) - shift;
    sum += shifted;
    squares += shifted * shifted;
  }
  settle(s, shift, sum, squares);
  return s;
}

// False when a value is not finite, or its square is too large or small for float64.
template <class Real>
bool measure_quickly(const Tensor& tensor, Index first, Index positions, Index channels, Statistics* out) {
  const Index width = std::lcm(channels, simd::kMostLanes);
  const Index count = positions * channels;
  Scratch<Real> scratch;
  // Not `floats_of`, which takes integers through float32.
  const auto values_of = [&](Run run) -> const Real* {
    if (tensor.dtype() == dtype_of<Real>()) return tensor.data<Real>() + run.first;
    scratch.resize(run.count);
    read_values(tensor, run, scratch.data());
    return scratch.data();
  };
  std::vector<simd::ColumnSums> columns(width);
  const Real* shifts = values_of({first, channels});
  for (Index column = 0; column < width; ++column) columns[column].shift = shifts[column % channels];

  const Index rows = count / width;
  const Index band = tensor.dtype() == dtype_of<Real>() ? rows : std::max<Index>(8, kReadAtOnce / width);
  for (Index top = 0; top < rows; top += band) {
    const Index height = std::min(band, rows - top);
    simd::add_columns(values_of({first + top * width, height * width}), height, width, columns.data());
  }
  // A value equal to its shift adds nothing, so the last row is filled up with shifts.
  Scratch<Real> last(width);
  for (Index column = 0; column < width; ++column) last[column] = static_cast<Real>(columns[column].shift);
  read_values(tensor, {first + rows * width, count % width}, last.data());
  simd::add_columns(last.data(), 1, width, columns.data());

  for (Index channel = 0; channel < channels; ++channel) {
    const double shift = columns[channel].shift;
    Statistics s{.finite = positions, .lo = shift, .hi = shift};
    double sum = 0;
    double squares = 0;
    for (Index column = channel; column < width; column += channels) {
      s.lo = std::min<double>(s.lo, columns[column].lo);
      s.hi = std::max<double>(s.hi, columns[column].hi);
      sum += columns[column].sum;
      squares += columns[column].sum_of_squares;
    }
    if (!std::isfinite(squares) || (s.lo < s.hi && squares < 1e-250)) return false;
    settle(s, shift, sum, squares);
    out[channel] = s;
  }
  return true;
}

// False when a value is not finite.
bool measure_range(const Tensor& tensor, Index first, Index count, Statistics& out) {
  Scratch<float> scratch;
  const Index band = tensor.dtype() == DType::float32 ? count : kReadAtOnce;
  for (Index done = 0; done < count; done += band) {
    const Index length = std::min(band, count - done);
    const simd::Extremes found = simd::extremes(floats_of(tensor, {first + done, length}, scratch), length);
    if (!found.all_finite()) return false;
    out.merge({.finite = length, .lo = found.lo, .hi = found.hi});
  }
  return true;
}

void measure(const Tensor& tensor, Index first, Index positions, const Grouping& grouping, Statistics* out) {
  const Index channels = grouping.channels;
  const bool fits_float = tensor.dtype() == DType::float32 || size_of(tensor.dtype()) <= 2;
  if (fits_float && grouping.range_only && measure_range(tensor, first, positions, *out)) return;
  // The sums of very many channels take more memory than a few positions repay.
  if (positions >= (channels > 4096 ? 256 : 64) &&
      (fits_float ? measure_quickly<float> : measure_quickly<double>)(tensor, first, positions, channels,
                                                                      out))
    return;
  for (Index c = 0; c < channels; ++c) out[c] = measure_carefully(tensor, {first + c, positions, channels});
}

template <class T>
std::pair<Scalar, Scalar> extremes_of(const Tensor& tensor) {
  const T* values = tensor.data<T>();
  const auto [least, greatest] = std::minmax_element(values, values + tensor.size());
  return {tensor.flat_at(least - values), tensor.flat_at(greatest - values)};
}

}  // namespace

double Statistics::deviation() const {
  return finite == 0 ? 0 : static_cast<double>(std::sqrt(squared_deviations / finite));
}

void Statistics::merge(const Statistics& other) {
  nans += other.nans;
  infinities += other.infinities;
  if (other.finite == 0) return;
  lo = finite == 0 ? other.lo : std::min(lo, other.lo);
  hi = finite == 0 ? other.hi : std::max(hi, other.hi);
  const long double gap = other.mean - mean;
  const long double share = static_cast<long double>(other.finite) / (finite + other.finite);
  squared_deviations += other.squared_deviations + gap * gap * share * finite;
  mean += gap * share;
  finite += other.finite;
}

std::vector<Statistics> grouped_statistics(const Tensor& tensor, Grouping grouping, const Context& context,
                                           const std::function<bool(Index)>& wanted) {
  const Index channels = grouping.channels;
  const Index piece_length = std::max<Index>(1024, kPieceElements / std::max<Index>(1, channels));
  const Index pieces = ceil_div(grouping.positions, piece_length);
  require_memory(static_cast<double>(grouping.groups) * static_cast<double>(channels) *
                     static_cast<double>((pieces + 1) * sizeof(Statistics)),
                 "input", "its statistics");
  std::vector<Statistics> totals(grouping.groups * channels);
  if (totals.empty()) return totals;
  std::vector<Statistics> parts(totals.size() * pieces);
  context.for_chunks(
      grouping.groups * pieces, items_per_chunk(grouping.positions * channels), [&](Range chunk) {
        for (Index piece = chunk.start; piece < chunk.stop; ++piece) {
          const Index group = piece / pieces;
          if (wanted && !wanted(group)) continue;
          const Index start = piece % pieces * piece_length;
          measure(tensor, (group * grouping.positions + start) * channels,
                  std::min(piece_length, grouping.positions - start), grouping, &parts[piece * channels]);
        }
      });
  for (Index i = 0; i < std::ssize(parts); ++i)
    totals[i / channels / pieces * channels + i % channels].merge(parts[i]);
  return totals;
}

Statistics statistics_of(const Tensor& tensor, const Context& context) {
  return statistics_of(tensor, {0, tensor.size()}, context);
}

Statistics statistics_of(const Tensor& tensor, Range positions, const Context& context) {
  const std::string key = fmt::format("statistics {} {} {}", tensor.id(), positions.start, positions.stop);
  if (const auto kept = context.cache ? context.cache->find<Statistics>(key) : nullptr) return *kept;
  const Statistics all = grouped_statistics(tensor.view({positions.size()}, positions.start),
                                            {.positions = positions.size()}, context)[0];
  if (context.cache) context.cache->keep(key, std::make_shared<Statistics>(all), sizeof all);
  return all;
}

std::optional<std::pair<Scalar, Scalar>> exact_range(const Tensor& tensor, const Statistics& statistics) {
  if (statistics.finite == 0) return std::nullopt;
  if (tensor.dtype() == DType::int64) return extremes_of<std::int64_t>(tensor);
  if (tensor.dtype() == DType::uint64) return extremes_of<std::uint64_t>(tensor);
  return std::pair(Scalar::rounded(tensor.dtype(), statistics.lo),
                   Scalar::rounded(tensor.dtype(), statistics.hi));
}

Histogram histogram_of(const Tensor& tensor, double lo, double hi, int bins, const Context& context) {
  Histogram histogram{lo, hi, std::vector<Index>(bins)};
  // Halved, so that the widest float64 range does not overflow.
  const double half_span = hi / 2 - lo / 2;
  std::mutex mutex;
  context.for_chunks(tensor.size(), kChunkElements, [&](Range chunk) {
    std::vector<double> values(chunk.size());
    read_values(tensor, {chunk.start, chunk.size()}, values.data());
    std::vector<Index> counts(bins);
    for (const double value : values) {
      if (!(value >= lo && value <= hi)) continue;
      const double share = half_span > 0 ? (value / 2 - lo / 2) / half_span : 0.5;
      ++counts[std::min(bins - 1, static_cast<int>(share * bins))];
    }
    const std::scoped_lock lock(mutex);
    for (int bin = 0; bin < bins; ++bin) histogram.counts[bin] += counts[bin];
  });
  return histogram;
}

Histogram histogram_of(const Tensor& tensor, const Statistics& statistics, const Context& context) {
  constexpr int kBins = 128;
  const double span = statistics.hi - statistics.lo + 1;
  if (is_floating(tensor.dtype()) || span > 1e9)
    return histogram_of(tensor, statistics.lo, statistics.hi, kBins, context);
  const double per_bin = std::ceil(span / (2 * kBins));
  const double bins = std::ceil(span / per_bin);
  const double lo = statistics.lo - 0.5;
  return histogram_of(tensor, lo, lo + bins * per_bin, static_cast<int>(bins), context);
}

}  // namespace fovea
