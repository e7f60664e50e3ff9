#include "core/identify/endings.h"

#include <cmath>
#include "core/identify/axis_orders.h"
#include "core/tensor/precision.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr Index kMostFittedChannels = 16;
constexpr Index kPairsForOrder = 384;
constexpr Index kPairsForFit = 6144;

ChannelPairs pooled(const ChannelPairs& channels) {
  ChannelPairs all(1);
  for (const std::vector<ValuePair>& pairs : channels)
    all[0].insert(all[0].end(), pairs.begin(), pairs.end());
  return all;
}

// What the values go through last.
struct Rounding {
  std::optional<DType> dtype;
  bool truncates = false;

  bool is_to_integers() const { return dtype && !is_floating(*dtype); }
  double of(double value) const {
    return dtype ? Scalar::rounded(*dtype, truncates ? std::trunc(value) : value).to_double() : value;
  }
};

class EndingSearch {
 public:
  EndingSearch(const Trial& trial, const Tensor& result, const Observation& seen)
      : trial_(trial), result_(result), seen_(seen), dims_(result.dims()) {
    for (std::size_t axis = 0; trial.border && axis < dims_.size(); ++axis)
      dims_[axis] += trial.border->before[axis] + trial.border->after[axis];
    const std::size_t axis = trial.layout ? name_of(*trial.layout).find('c') : std::string::npos;
    if (axis < dims_.size() && dims_[axis] <= kMostFittedChannels && result.size() >= 32 * dims_[axis])
      channel_axis_ = static_cast<int>(axis);
  }

  std::vector<Ending> run() {
    if (element_count(dims_) != seen_.tensor.size() || !choose_order()) return {};
    pairs_ = sample(order_, kPairsForFit);
    for (const Rounding& rounding : roundings()) {
      if (add({}, rounding, true)) continue;
      ChannelPairs fitted = pairs_;
      if (rounding.is_to_integers()) undo_rounding(fitted, rounding);
      if (!add_fitted(fitted, rounding, false)) add_fitted(without_outliers(fitted), rounding, true);
    }
    return endings_;
  }

 private:
  Index channels() const { return channel_axis_ < 0 ? 1 : dims_[channel_axis_]; }

  ChannelPairs sample(const Dims& order, Index most) const {
    const IndexMap map = transposed_map(dims_, order);
    const Index size = seen_.tensor.size();
    const Index step = scattered_position(1, size);
    const Dims strides = strides_of(dims_);
    const Dims own_strides = strides_of(result_.dims());
    ChannelPairs pairs(channels());
    for (Index i = 0, flat = 0; i < std::min(size, most); ++i, flat = (flat + step) % size) {
      const Index framed = map.source(flat);
      Index source = trial_.border ? 0 : framed;
      for (std::size_t axis = 0; trial_.border && axis < dims_.size() && source >= 0; ++axis) {
        const Index position = framed / strides[axis] % dims_[axis] - trial_.border->before[axis];
        source =
            Range{0, result_.dims()[axis]}.contains(position) ? source + position * own_strides[axis] : -1;
      }
      if (source >= 0)
        pairs[channel_axis_ < 0 ? 0 : framed / strides[channel_axis_] % channels()].push_back(
            {result_.flat_at(source).to_double(), seen_.tensor.flat_at(flat).to_double()});
    }
    return pairs;
  }

  double misfit(const Dims& order) const {
    const ChannelPairs pairs = sample(order, kPairsForOrder);
    double differing = 0;
    const std::vector<ValuePair> all = pooled(pairs)[0];
    for (const auto& [in, out] : all)
      differing +=
          std::abs(in - out) <= 0.01 * std::abs(out) || (std::isnan(in) && std::isnan(out)) || in == out ? 0
                                                                                                         : 1;
    return std::min(unexplained_share(pairs), all.empty() ? 1 : differing / static_cast<double>(all.size()));
  }

  // A reshape is tried only where no plain order fits.
  bool choose_order() {
    constexpr double kMostMisfit = 0.6;
    double least = kMostMisfit;
    const auto try_orders = [&](const std::vector<Dims>& orders) {
      for (const Dims& order : orders) {
        if (const double own = least > 0 ? misfit(order) : 1; own < 0.9 * least)
          std::tie(least, order_) = std::tie(own, order);
      }
      return least < kMostMisfit;
    };
    if (trial_.order) return try_orders({*trial_.order});
    const std::vector<Dims> plain = axis_orders(dims_, seen_.tensor.dims());
    // Noise agrees with nothing.
    if (trial_.excuse_noise && !plain.empty()) order_ = plain[0];
    return try_orders(plain) || !order_.empty() || (dims_.size() <= 5 && try_orders(every_axis_order(dims_)));
  }

  std::vector<Rounding> roundings() const {
    const DType own = seen_.tensor.dtype();
    if (!is_floating(own))
      return own == DType::boolean ? std::vector<Rounding>(1)
                                   : std::vector<Rounding>{{}, {own, false}, {own, true}};
    const DType made = calculated_type(result_.dtype());
    if (rounding_unit(seen_.precision) <= rounding_unit(made)) return {{}};
    if (seen_.precision == DType::float32) return {{DType::float32}};
    return {{}, {seen_.precision}};
  }

  // Saturated values say nothing of the line.
  static void undo_rounding(ChannelPairs& channels, const Rounding& rounding) {
    for (std::vector<ValuePair>& pairs : channels) {
      std::erase_if(pairs, [&](const ValuePair& pair) {
        return pair.out == rounding.of(-INFINITY) || pair.out == rounding.of(INFINITY);
      });
      for (ValuePair& pair : pairs)
        pair.out += rounding.truncates && pair.out != 0 ? std::copysign(0.5, pair.out) : 0;
    }
  }

  double unit() const {
    return std::max(rounding_unit(calculated_type(result_.dtype())),
                    seen_.precision == DType::float64 ? 0 : 0x1p-24);
  }

  bool add_fitted(const ChannelPairs& pairs, const Rounding& rounding, bool is_rough) {
    // Without a cast, integers come only from integers.
    if (!rounding.dtype && !is_floating(seen_.tensor.dtype()) && is_floating(result_.dtype())) return false;
    if (is_narrow() && !rounding.dtype && roundings().size() > 1) return false;
    std::vector<Latitude> latitudes = {{unit()}};
    if (rounding.is_to_integers()) latitudes = {{unit(), 0.1}, {unit()}};
    // Rounded only at the end, or else throughout.
    if (is_narrow())
      latitudes = {{0x1p-24, 0.05, true}, {0x1p-24, 0, true}, {rounding_unit(seen_.precision) / 3}};
    if (is_rough) latitudes = {{unit(), 0.1}};
    for (const Latitude& latitude : latitudes) {
      for (const ChannelPairs& channels :
           pairs.size() > 1 ? std::vector{pooled(pairs), pairs} : std::vector(1, pairs)) {
        const std::optional<Scaling> scaling = roundest_scaling(channels, seen_.is_from_photo, latitude);
        if (scaling && *scaling != Scaling() && add(*scaling, rounding, !latitude.relative)) return true;
      }
    }
    return false;
  }

  bool is_narrow() const { return size_of(seen_.precision) == 2 && is_floating(seen_.precision); }

  Tolerance tolerance_after(const Scaling& scaling, const Rounding& rounding, double gain,
                            double reach) const {
    const Tolerance own = trial_.tolerance;
    Tolerance tolerance{own.rtol, own.atol * gain};
    if (scaling != Scaling())
      tolerance = {own.rtol + 4 * unit(), own.atol * gain + (own.rtol + 6 * unit()) * reach};
    if (rounding.is_to_integers()) return {};
    // Results that differ at all can round to neighbouring values.
    const bool is_inexact = tolerance.rtol + tolerance.atol > 0;
    if (is_inexact && rounding.dtype)
      tolerance = {tolerance.rtol + 2 * rounding_unit(*rounding.dtype),
                   tolerance.atol + (rounding.dtype == DType::float16 ? 0x1p-24 : 0)};
    return tolerance;
  }

  // Whether the sample agrees with it.
  bool add(const Scaling& scaling, const Rounding& rounding, bool may_sum_in_16_bits) {
    double gain = 0;
    double reach = 0;
    double largest_seen = 0;
    for (Index c = 0; c < channels(); ++c) {
      gain = std::max(gain, std::abs(scaling.slope(c)));
      reach = std::max(reach, std::abs(scaling.shift(c)));
      for (const ValuePair& pair : pairs_[c])
        largest_seen = std::isfinite(pair.out) ? std::max(largest_seen, std::abs(pair.out)) : largest_seen;
    }
    Ending ending{
        .order = order_, .tolerance = tolerance_after(scaling, rounding, gain, reach), .level = gain};
    const double deviation = measure(ending, scaling, rounding);
    ending.steps = value_moves(scaling, ending.tolerance.atol + ending.tolerance.rtol * largest_seen) +
                   transposing_moves(order_) + reshaping_moves(permuted(dims_, order_), seen_.tensor.dims());
    if (rounding.dtype) ending.steps.push_back(casting_move(*rounding.dtype, rounding.truncates));
    // A line that may miss by much of the values' spread proves nothing.
    const double most = deviation / (seen_.tensor.size() < 100 ? 8 : 3);
    if (scaling != Scaling() && !(ending.tolerance.atol + ending.tolerance.rtol * largest_seen < most))
      return false;
    endings_.push_back(ending);
    const bool calculates = scaling != Scaling() || trial_.tolerance.rtol > 0;
    const double in_16_bits = is_narrow() && calculates && may_sum_in_16_bits
                                  ? 2.5 * rounding_unit(seen_.precision) * (largest_seen + reach)
                                  : 0;
    if (ending.missed > 0 && ending.largest <= in_16_bits && in_16_bits < deviation / 8) {
      endings_.back().tolerance.atol += in_16_bits;
      endings_.back().leniency = Leniency::sums_in_16_bits;
      endings_.back().missed = 0;
    }
    return endings_.back().missed == 0;
  }

  // Gives the observed values' deviation.
  double measure(Ending& ending, const Scaling& scaling, const Rounding& rounding) const {
    double squares = 0;
    double telling = 0;
    double missed = 0;
    for (Index c = 0; c < channels(); ++c) {
      for (const auto& [in, out] : pairs_[c]) {
        const double value = rounding.of(scaling == Scaling() ? in : scaling.at(in, c));
        const double gap = value == out || (std::isnan(value) && std::isnan(out)) ? 0 : std::abs(value - out);
        // Agreeing on zeros, which sparse tensors are full of, is no merit.
        telling += value != 0 || out != 0 ? 1 : 0;
        squares += std::isfinite(gap) ? gap * gap : 0;
        if (gap == 0 ||
            (std::isfinite(gap) && gap <= ending.tolerance.atol + ending.tolerance.rtol * std::abs(out)))
          continue;
        ++missed;
        ending.largest = std::isfinite(gap) ? std::max(ending.largest, gap) : INFINITY;
      }
    }
    const LineFit all(pooled(pairs_)[0]);
    ending.missed = missed / std::max(1.0, telling);
    ending.error =
        squares == 0 && missed == 0 ? 0 : (all.squares_out > 0 ? std::sqrt(squares / all.squares_out) : 1);
    return std::sqrt(all.squares_out / std::max(1.0, all.count));
  }

  // The scaling and the border, in whichever order gives the border one value.
  Recipe value_moves(const Scaling& scaling, double doubt) const {
    if (!trial_.border) return scaling_moves(scaling, trial_.layout);
    const auto& [before, after, values] = *trial_.border;
    const auto roundest_near = [](double value, double reach) {
      int digits = 1;
      while (digits < 17 && std::abs(rounded_to_digits(value, digits) - value) > reach) ++digits;
      return std::abs(std::round(value) - value) <= reach ? std::round(value) + 0.0
                                                          : rounded_to_digits(value, digits);
    };
    std::vector<double> colour;
    for (Index c = 0; c < std::ssize(values); ++c)
      colour.push_back(
          roundest_near((values[c] - scaling.shift(c)) / scaling.slope(c),
                        (doubt / 2 + unit() * std::abs(values[c])) / std::abs(scaling.slope(c))));
    const auto is_one = [](const std::vector<double>& all) {
      return std::ranges::count(all, all[0]) == std::ssize(all);
    };
    const bool is_held =
        is_floating(result_.dtype()) || Scalar::rounded(result_.dtype(), colour[0]).to_double() == colour[0];
    if (is_one(colour) && is_held && (values[0] != 0 || !is_one(values) || colour[0] == 0))
      return padding_moves(before, after, colour[0]) + scaling_moves(scaling, trial_.layout);
    if (is_one(values))
      return (scaling == Scaling() && !is_floating(result_.dtype()) ? Recipe{casting_move(DType::float32)}
                                                                    : scaling_moves(scaling, trial_.layout)) +
             padding_moves(before, after, roundest_near(values[0], unit() * std::abs(values[0])));
    // A pad has one value, so the colour is taken out before it, and put back after.
    const Recipe centring = scaling_moves({1, colour}, trial_.layout);
    return centring + padding_moves(before, after, 0) +
           scaling_moves(with_shift(scaling, colour), trial_.layout);
  }

  static Scaling with_shift(const Scaling& scaling, const std::vector<double>& added) {
    Scaling shifted{scaling.divisor, {}, scaling.deviation};
    for (std::size_t c = 0; c < added.size(); ++c)
      shifted.mean.push_back(scaling.mean[c % scaling.mean.size()] - added[c] / scaling.divisor);
    return shifted;
  }

  const Trial& trial_;
  const Tensor& result_;
  const Observation& seen_;
  Dims dims_;  ///< With the border.
  int channel_axis_ = -1;
  Dims order_;
  ChannelPairs pairs_;
  std::vector<Ending> endings_;
};

}  // namespace

std::vector<Ending> endings_for(const Trial& trial, const Tensor& result, const Observation& seen,
                                const Context& context) {
  context.check();
  return EndingSearch(trial, result, seen).run();
}

}  // namespace fovea
