#include "core/identify/line_fit.h"

#include <cmath>
#include "core/tensor/normalisations.h"

namespace fovea {
namespace {

constexpr std::size_t kLeastPairs = 8;

bool is_finite_pair(const ValuePair& pair) { return std::isfinite(pair.in) && std::isfinite(pair.out); }

// The nearest number with the fewest digits that passes, and how many those are.
template <class Passes>
std::pair<double, int> roundest(double value, double plainest, Passes passes) {
  if (passes(plainest)) return {plainest, 0};
  for (int digits = 1; digits < 17; ++digits) {
    if (passes(rounded_to_digits(value, digits))) return {rounded_to_digits(value, digits), digits};
  }
  return {value, 17};
}

class ScalingSearch {
 public:
  ScalingSearch(const ChannelPairs& channels, Latitude latitude) {
    const auto [unit, slack, relative] = latitude;
    for (const std::vector<ValuePair>& pairs : channels) {
      const LineFit& line = lines_.emplace_back(pairs, relative);
      const double reach =
          std::abs(line.slope) * (std::abs(line.mean_in) + std::sqrt(line.squares_in / line.count));
      // The constants themselves were rounded.
      allowed_.push_back(line.squares_left * (slack + 24 / line.count) +
                         line.count * std::pow(2 * unit * (reach + std::abs(line.shift())), 2));
    }
  }

  bool fits(const Scaling& scaling) const {
    for (Index c = 0; c < std::ssize(lines_); ++c) {
      if (!(lines_[c].excess(scaling.slope(c), scaling.shift(c)) <= allowed_[c])) return false;
    }
    return true;
  }

  // Each channel's deviation, and then its mean.
  std::pair<Scaling, int> under(double divisor) const {
    Scaling scaling{divisor, {}, {}};
    int digits = 0;
    for (std::size_t c = 0; c < lines_.size(); ++c) {
      const LineFit& line = lines_[c];
      const auto best_mean = [&](double deviation) {
        return line.mean_in / divisor - line.mean_out * deviation;
      };
      const auto passes = [&](double mean, double deviation, double share) {
        return line.excess(1 / (divisor * deviation), -mean / deviation) <= share * allowed_[c];
      };
      const auto deviation = roundest(1 / (divisor * line.slope), c == 0 ? 1 : scaling.deviation[0],
                                      [&](double tried) { return passes(best_mean(tried), tried, 0.8); });
      const auto mean = roundest(best_mean(deviation.first), c == 0 ? 0 : scaling.mean[0],
                                 [&](double tried) { return passes(tried, deviation.first, 1); });
      scaling.deviation.push_back(deviation.first);
      scaling.mean.push_back(mean.first);
      digits += deviation.second + mean.second;
    }
    for (std::vector<double>* values : {&scaling.mean, &scaling.deviation}) {
      if (std::ranges::count(*values, values->front()) == std::ssize(*values)) values->resize(1);
    }
    return {scaling, digits};
  }

  // One round divisor or factor for all channels.
  std::pair<double, int> lone_divisor() const {
    const LineFit& line = lines_[0];
    const auto passes = [&](double slope) {
      return line.excess(slope, line.mean_out - slope * line.mean_in) <= 0.8 * allowed_[0];
    };
    const auto divisor = roundest(1 / line.slope, 1, [&](double tried) { return passes(1 / tried); });
    const auto factor = roundest(line.slope, 1, passes);
    return factor.second <= divisor.second ? std::pair(1 / factor.first, factor.second) : divisor;
  }

 private:
  std::vector<LineFit> lines_;
  std::vector<double> allowed_;
};

std::vector<Scaling> well_known_scalings(std::size_t channels, bool is_photo) {
  std::vector<Scaling> known = {Scaling()};
  for (const double divisor : is_photo ? std::array{255.0, 1.0} : std::array{1.0, 255.0}) {
    known.insert(known.end(), {{divisor}, divisor == 1 ? Scaling{0.5, {1}} : Scaling{divisor, {0.5}, {0.5}}});
    for (const Normalisation& way : std::span(kNormalisations).subspan(1, channels == 3 ? 2 : 0)) {
      known.push_back(
          {divisor, {way.mean.begin(), way.mean.end()}, {way.deviation.begin(), way.deviation.end()}});
      known.push_back(
          {divisor, {way.mean.rbegin(), way.mean.rend()}, {way.deviation.rbegin(), way.deviation.rend()}});
    }
  }
  return known;
}

}  // namespace

LineFit::LineFit(std::span<const ValuePair> pairs, bool relative) {
  std::vector<std::pair<ValuePair, double>> weighted;
  double typical = 0;
  for (const ValuePair& pair : pairs) {
    if (is_finite_pair(pair)) typical += std::abs(weighted.emplace_back(pair, 1).first.out);
  }
  count = static_cast<double>(weighted.size());
  if (count == 0) return;
  double total = 0;
  for (auto& [pair, weight] : weighted)
    total += weight = relative ? std::pow(std::abs(pair.out) * count / typical + 0.02, -2) : 1;
  for (auto& [pair, weight] : weighted) {
    weight *= count / total;
    mean_in += weight * pair.in;
    mean_out += weight * pair.out;
  }
  mean_in /= count;
  mean_out /= count;
  double products = 0;
  for (const auto& [pair, weight] : weighted) {
    squares_in += weight * (pair.in - mean_in) * (pair.in - mean_in);
    squares_out += weight * (pair.out - mean_out) * (pair.out - mean_out);
    products += weight * (pair.in - mean_in) * (pair.out - mean_out);
  }
  slope = squares_in > 0 ? products / squares_in : 0;
  // Apart, since the short way cancels just where the fit is good.
  for (const auto& [pair, weight] : weighted)
    squares_left += weight * std::pow(pair.out - mean_out - slope * (pair.in - mean_in), 2);
}

double LineFit::excess(double other_slope, double other_shift) const {
  return count * std::pow(other_slope * mean_in + other_shift - mean_out, 2) +
         squares_in * std::pow(other_slope - slope, 2);
}

double unexplained_share(const ChannelPairs& channels) {
  double left = 0;
  double all = 0;
  for (const std::vector<ValuePair>& pairs : channels) {
    const LineFit line(pairs);
    if (line.count < 4) continue;
    left += line.squares_left * line.count / (line.count - 2);
    all += line.squares_out;
  }
  return all > 0 && std::isfinite(left + all) ? std::min(1.0, std::sqrt(left / all)) : 1;
}

ChannelPairs without_outliers(ChannelPairs channels) {
  for (std::vector<ValuePair>& pairs : channels) {
    std::erase_if(pairs, std::not_fn(is_finite_pair));
    const std::vector<ValuePair> all = pairs;
    for (int round = 0; round < 8 && all.size() >= 2 * kLeastPairs; ++round) {
      const LineFit line(pairs);
      const auto distance = [&](const ValuePair& pair) {
        return std::abs(pair.out - line.slope * pair.in - line.shift());
      };
      std::vector<double> distances(all.size());
      std::ranges::transform(all, distances.begin(), distance);
      const auto usual = distances.begin() + std::ssize(distances) * 7 / 10;
      std::ranges::nth_element(distances, usual);
      const double reach = (round < 4 ? 1.5 : 6) * *usual + 1e-6 * std::sqrt(line.squares_out / line.count);
      pairs.clear();
      std::ranges::copy_if(all, std::back_inserter(pairs),
                           [&](const ValuePair& pair) { return distance(pair) <= reach; });
    }
  }
  return channels;
}

std::optional<Scaling> roundest_scaling(ChannelPairs channels, bool is_photo, Latitude latitude) {
  for (std::vector<ValuePair>& pairs : channels) {
    // A value that repeats is rounded alike each time, and is no new evidence.
    std::erase_if(pairs, std::not_fn(is_finite_pair));
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    if (pairs.size() < kLeastPairs || !std::isnormal(LineFit(pairs).slope)) return std::nullopt;
  }
  const ScalingSearch search(channels, latitude);
  for (const Scaling& known : well_known_scalings(channels.size(), is_photo)) {
    if (search.fits(known)) return known;
  }
  const auto [lone, lone_digits] = search.lone_divisor();
  std::pair<Scaling, int> best = search.under(lone);
  best.second += lone_digits;
  for (const double divisor : is_photo ? std::vector{255.0, 1.0} : std::vector{1.0}) {
    const std::pair<Scaling, int> other = search.under(divisor);
    if (other.second < best.second ||
        (other.second == best.second && channels.size() > 1 && best.first.deviation.size() > 1))
      best = other;
  }
  return best.first;
}

}  // namespace fovea
