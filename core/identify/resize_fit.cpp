#include "core/identify/resize_fit.h"

#include <cmath>
#include <set>

#include "core/ops/resize/conventions.h"

namespace fovea {
namespace {

constexpr double kMostMisfit = 0.6;

// The source position of the target's pixel centres is `start + step·(i + 0.5)`.
struct AxisLine {
  double start;
  double step;
};

// Everything for one setting, which keeps the taps that it has worked out.
class SettingFitter {
 public:
  SettingFitter(const ResizeProblem& problem, const ResizeSetting& setting, Index lattice)
      : problem_(problem), setting_(setting), lattice_(lattice), best_{&setting} {}

  const std::map<Geometry, ResizeFit>& fits() const { return fits_; }
  const ResizeFit& best() const { return best_; }

  // Each way to get this view: a crop and then the resize, or the resize of the whole or of the middle square
  // and then a crop.
  void try_view(const View& view) {
    const bool has_flip = view[0].to < view[0].from || view[1].to < view[1].from;
    const Index side = std::min(extent(0), extent(1));
    for (const bool flips_first : has_flip ? std::vector{false, true} : std::vector{false}) {
      const auto plans = [&](const auto& plan) { return Geometry{{plan(0), plan(1)}, flips_first}; };
      for (const bool pads_last : {false, true})
        consider(plans([&](int axis) { return cropped_first(axis, view[axis], flips_first, pads_last); }));
      consider(plans([&](int axis) {
        return resized_first(axis, view[axis], flips_first, {0, extent(axis)});
      }));
      if (extent(0) != extent(1))
        consider(plans([&](int axis) {
          return resized_first(axis, view[axis], flips_first,
                               {(extent(axis) - side) / 2, (extent(axis) - side) / 2 + side});
        }));
    }
  }

  // Moves each whole number by one while that helps.
  void descend(const Geometry& geometry) {
    const auto holds = [&](const auto& test) {
      return test(0, geometry.axes[0]) && test(1, geometry.axes[1]);
    };
    if (holds([&](int axis, const AxisPlan& plan) {
          return plan.outputs == target_extent(axis) || plan.outputs == problem_.inner[axis].size();
        }))
      descend(geometry, true);
    if (holds([&](int axis, const AxisPlan& plan) {
          return plan.length == extent(axis) || plan.length == extent(1 - axis);
        }))
      descend(geometry, false);
  }

  void descend(Geometry geometry, bool crops_first) {
    constexpr int kMostRounds = 8;
    constexpr std::array<std::array<Index, 2>, 4> kMoves = {{{1, 0}, {0, 1}, {1, -1}, {1, 1}}};

    double least = consider(geometry);
    for (int round = 0; round < kMostRounds && least > 1e-5; ++round) {
      const Geometry from = geometry;
      for (int move = 0; move < 16; ++move) {
        Geometry next = geometry;
        AxisPlan& plan = next.axes[move / 8];
        const Index sign = move % 2 == 0 ? 1 : -1;
        (crops_first ? plan.start : plan.offset) += sign * kMoves[move / 2 % 4][0];
        (crops_first ? plan.length : plan.outputs) += sign * kMoves[move / 2 % 4][1];
        if (const double misfit = consider(next); misfit < least)
          std::tie(least, geometry) = std::tie(misfit, next);
      }
      if (geometry == from) break;
    }
  }

  double consider(const Geometry& geometry) {
    if (!is_possible(geometry.axes[0], 0, geometry.flips_first) ||
        !is_possible(geometry.axes[1], 1, geometry.flips_first))
      return 1;
    const auto [held, is_new] = fits_.try_emplace(geometry, ResizeFit{&setting_, geometry});
    if (is_new) measure(held->second);
    if (held->second.misfit < best_.misfit) best_ = held->second;
    return held->second.misfit;
  }

 private:
  Index extent(int axis) const { return axis == 0 ? problem_.source.height : problem_.source.width; }
  Index target_extent(int axis) const { return axis == 0 ? problem_.target.height : problem_.target.width; }

  // Whether the target has a border at the start and at the end of the plan's own direction.
  std::array<bool, 2> borders(int axis, bool is_reversed) const {
    const std::array has = {problem_.inner[axis].start > 0, problem_.inner[axis].stop < target_extent(axis)};
    return {has[is_reversed ? 1 : 0], has[is_reversed ? 0 : 1]};
  }

  bool is_possible(const AxisPlan& plan, int axis, bool flips_first) const {
    const auto [before, after] = borders(axis, plan.is_flipped && !flips_first);
    const Index wanted = target_extent(axis);
    return plan.length > 0 && plan.outputs > 0 && plan.outputs <= std::max(extent(axis), 20 * wanted) &&
           plan.length <= 8 * std::max(extent(0), extent(1)) && plan.start < extent(axis) &&
           plan.start + plan.length > 0 && plan.offset < plan.outputs && plan.offset + wanted > 0 &&
           (before || std::min(plan.start, plan.offset) >= 0) &&
           (after || (plan.start + plan.length <= extent(axis) && plan.offset + wanted <= plan.outputs));
  }

  const AxisTaps& taps(Index inputs, Index outputs, bool both_shrink) {
    const auto [held, is_new] =
        taps_.try_emplace({inputs, outputs, both_shrink && setting_.options.method == ResizeMethod::area});
    std::vector<double> positions;
    if (is_new)
      held->second = taps_of(sampling_rule(setting_.options, {inputs, outputs, both_shrink}), positions, {});
    return held->second;
  }

  // How far the setting puts the two edges from those of the part that it resizes.
  std::array<double, 2> edge_errors(Index inputs, Index outputs) {
    if (inputs < 1 || outputs < 5 || outputs > Index{1} << 16) return {};
    const AxisTaps& all = taps(inputs, outputs, outputs <= inputs);
    std::vector<ValuePair> centres;
    for (Index i = outputs / 10; i < outputs - outputs / 10; ++i) {
      double centre = 0.5;
      for (const Tap& tap : all.of(i)) centre += tap.weight * static_cast<double>(tap.source);
      centres.push_back({static_cast<double>(i) + 0.5, centre});
    }
    const LineFit line(centres);
    return {line.shift(),
            line.shift() + line.slope * static_cast<double>(outputs) - static_cast<double>(inputs)};
  }

  // For the whole target, in the direction in which the source is resized.
  AxisLine line_of(int axis, Span span, bool flips_first) const {
    const Range inner = problem_.inner[axis];
    const double step = (span.to - span.from) / static_cast<double>(inner.size());
    const double start = span.from - step * static_cast<double>(inner.start);
    if (step > 0) return {start, step};
    return {flips_first ? static_cast<double>(extent(axis)) - start
                        : start + step * static_cast<double>(target_extent(axis)),
            -step};
  }

  // The target's inner part, in the same direction.
  Range inner_of(int axis, bool is_reversed) const {
    const Range inner = problem_.inner[axis];
    return is_reversed ? Range{target_extent(axis) - inner.stop, target_extent(axis) - inner.start} : inner;
  }

  AxisPlan cropped_first(int axis, Span span, bool flips_first, bool pads_last) {
    AxisLine line = line_of(axis, span, flips_first);
    const bool is_reversed = span.to < span.from && !flips_first;
    const Range resized = pads_last ? inner_of(axis, is_reversed) : Range{0, target_extent(axis)};
    line.start += line.step * static_cast<double>(resized.start);
    AxisPlan plan{.outputs = resized.size(), .offset = -resized.start, .is_flipped = span.to < span.from};
    const auto [before, after] = pads_last ? std::array{false, false} : borders(axis, is_reversed);
    for (int round = 0; round < 2; ++round) {
      const auto [early, late] = edge_errors(plan.length, plan.outputs);
      const Index stop = std::llround(line.start + line.step * static_cast<double>(plan.outputs) - late);
      plan.start = std::max<Index>(std::llround(line.start - early), before ? -kMaxIndex : 0);
      plan.length = std::min(stop, after ? kMaxIndex : extent(axis)) - plan.start;
    }
    return plan;
  }

  AxisPlan resized_first(int axis, Span span, bool flips_first, Range part) {
    const AxisLine line = line_of(axis, span, flips_first);
    AxisPlan plan{.start = part.start, .length = part.size(), .is_flipped = span.to < span.from};
    const auto [before, after] = borders(axis, plan.is_flipped && !flips_first);
    for (int round = 0; round < 2; ++round) {
      const auto [early, late] = edge_errors(plan.length, plan.outputs);
      const double covered = static_cast<double>(plan.length) + late - early;
      plan.outputs = std::clamp<Index>(std::llround(std::min(covered / line.step, 1e9)),
                                       before || after ? 1 : target_extent(axis), kMaxIndex);
      // Measured at the middle of the target, where an error in the step counts least.
      const Range inner = inner_of(axis, plan.is_flipped && !flips_first);
      const double middle = static_cast<double>(inner.start + inner.stop) / 2;
      plan.offset = std::llround((line.start + line.step * middle - static_cast<double>(part.start) - early) *
                                     static_cast<double>(plan.outputs) / covered -
                                 middle);
      if (!after) plan.offset = std::min(plan.offset, plan.outputs - target_extent(axis));
      if (!before) plan.offset = std::max<Index>(plan.offset, 0);
    }
    return plan;
  }

  // The taps of the lattice's lines, in the source's own positions. A line that reads padding is left out.
  std::vector<std::pair<Index, std::vector<Tap>>> lattice_taps(const Geometry& geometry, int axis) {
    const AxisPlan& plan = geometry.axes[axis];
    const AxisTaps& all = taps(
        plan.length, plan.outputs,
        std::ranges::all_of(geometry.axes, [](const AxisPlan& each) { return each.outputs <= each.length; }));
    const Range inner = problem_.inner[axis];
    const Index count = std::min(lattice_, inner.size());
    std::vector<std::pair<Index, std::vector<Tap>>> lines;
    for (Index k = 0; k < count; ++k) {
      // Unevenly, so that they do not all meet the same phase.
      const Index i =
          inner.start +
          (k == count - 1 ? inner.size() - 1 : k * inner.size() / count + k * k % (inner.size() / count));
      const Index output =
          plan.offset + (plan.is_flipped && !geometry.flips_first ? target_extent(axis) - 1 - i : i);
      const std::span<const Tap> own = all.of(std::clamp<Index>(output, 0, plan.outputs - 1));
      std::vector<Tap> placed(own.begin(), own.end());
      for (Tap& tap : placed)
        tap.source = plan.is_flipped && geometry.flips_first ? extent(axis) - 1 - plan.start - tap.source
                                                             : plan.start + tap.source;
      if (std::ranges::all_of(placed, [&](const Tap& tap) {
            return Range{0, extent(axis)}.contains(tap.source);
          }))
        lines.emplace_back(i, placed);
    }
    return lines;
  }

  void measure(ResizeFit& fit) {
    const auto rows = lattice_taps(fit.geometry, 0);
    const auto columns = lattice_taps(fit.geometry, 1);
    if (2 * std::ssize(rows) < std::min(lattice_, problem_.inner[0].size()) ||
        2 * std::ssize(columns) < std::min(lattice_, problem_.inner[1].size()))
      return;
    std::vector<std::vector<double>> values(problem_.source.channels);
    for (Index c = 0; c < problem_.source.channels; ++c) {
      for (const auto& row : rows) {
        for (const auto& column : columns) values[c].push_back(weighted(c, row.second, column.second));
      }
    }
    for (const Dims& order : problem_.channel_orders) {
      ChannelPairs pairs(order.size());
      ChannelPairs inner(order.size());
      for (Index c = 0; c < std::ssize(order); ++c) {
        for (std::size_t i = 0; i < values[0].size(); ++i) {
          const std::size_t y = i / columns.size();
          const std::size_t x = i % columns.size();
          pairs[c].push_back({values[order[c]][i], problem_.target.at(c, rows[y].first, columns[x].first)});
          if (y > 0 && x > 0 && y + 1 < rows.size() && x + 1 < columns.size())
            inner[c].push_back(pairs[c].back());
        }
      }
      double misfit = unexplained_share(pairs);
      // An edge that is treated in another way must not hide how well the rest fits.
      if (const double inside = inner[0].size() >= 36 ? unexplained_share(inner) : 1; inside < misfit / 4)
        misfit = inside + misfit / 20;
      // In a grey photo every order fits alike, and the plainest comes first.
      if (misfit < fit.misfit * 0.99 - 1e-7)
        fit = {&setting_, fit.geometry, misfit, order, {pairs.begin(), pairs.end()}};
    }
  }

  double weighted(Index channel, const std::vector<Tap>& down, const std::vector<Tap>& across) const {
    double sum = 0;
    for (const Tap& row : down) {
      const float* values = problem_.source.row(channel, row.source);
      double along = 0;
      for (const Tap& column : across) along += column.weight * values[column.source];
      sum += row.weight * along;
    }
    return sum;
  }

  const ResizeProblem& problem_;
  const ResizeSetting& setting_;
  Index lattice_;
  std::map<std::tuple<Index, Index, bool>, AxisTaps> taps_;
  std::map<Geometry, ResizeFit> fits_;
  ResizeFit best_;
};

// So many lines each way that the widest kernel still takes little time.
Index lattice_for(const ResizeProblem& problem) {
  const double shrinking = std::sqrt(static_cast<double>(problem.source.height * problem.source.width) /
                                     static_cast<double>(problem.inner[0].size() * problem.inner[1].size()));
  return std::clamp<Index>(static_cast<Index>(80 / shrinking), 9, 20);
}

std::vector<ResizeFit> finalists(const std::vector<SettingFitter>& fitters, double least) {
  constexpr std::size_t kMostEach = 5;
  std::vector<ResizeFit> all;
  for (const SettingFitter& fitter : fitters) {
    for (const auto& entry : fitter.fits()) {
      if (entry.second.misfit <= std::min(kMostMisfit, 1.35 * least + 1e-4)) all.push_back(entry.second);
    }
  }
  // Those that are as good keep their order, in which a library's defaults come first.
  std::ranges::stable_sort(all, {}, [&](const ResizeFit& fit) {
    const bool pads_first = std::min(fit.geometry.axes[0].start, fit.geometry.axes[1].start) < 0;
    return std::pair(pads_first,
                     std::floor(std::log(std::max(fit.misfit, 1e-5) / std::max(least, 1e-5)) / 0.02));
  });
  std::map<ResizeConvention, std::size_t> counts;
  std::erase_if(all,
                [&](const ResizeFit& fit) { return ++counts[fit.setting->options.convention] > kMostEach; });
  return all;
}

}  // namespace

std::vector<ResizeFit> fit_resizes(const ResizeProblem& problem, const std::vector<View>& views,
                                   const Context& context) {
  constexpr std::size_t kMostDescents = 8;
  std::vector<SettingFitter> fitters;
  fitters.reserve(problem.settings.size());
  for (const ResizeSetting* setting : problem.settings)
    fitters.emplace_back(problem, *setting, lattice_for(problem));
  const auto for_each = [&](const std::function<void(SettingFitter&)>& work) {
    context.for_chunks(std::ssize(fitters), 1, [&](Range one) { work(fitters[one.start]); });
  };
  const auto ranked = [&] {
    std::vector<SettingFitter*> order;
    order.reserve(fitters.size());
    for (SettingFitter& fitter : fitters) order.push_back(&fitter);
    std::ranges::stable_sort(order, {}, [](const SettingFitter* fitter) { return fitter->best().misfit; });
    return order;
  };
  for_each([&](SettingFitter& fitter) {
    for (const View& view : views) {
      const auto whole = [&](int axis) {
        const Range inner = problem.inner[axis];
        const bool is_flipped = view[axis].to < view[axis].from;
        return AxisPlan{0, axis == 0 ? problem.source.height : problem.source.width, inner.size(),
                        is_flipped ? inner.stop - (axis == 0 ? problem.target.height : problem.target.width)
                                   : -inner.start,
                        is_flipped};
      };
      problem.is_whole ? void(fitter.consider({{whole(0), whole(1)}})) : fitter.try_view(view);
    }
  });
  if (fitters.empty() || ranked()[0]->best().misfit > kMostMisfit) return {};
  if (!problem.is_whole) {
    const std::vector<SettingFitter*> order = ranked();
    context.for_chunks(static_cast<Index>(std::min(kMostDescents, order.size())), 1, [&](Range one) {
      SettingFitter& fitter = *order[one.start];
      std::vector<Geometry> starts;
      for (const auto& [geometry, fit] : fitter.fits()) {
        if (fit.misfit < std::min(kMostMisfit, 4 * fitter.best().misfit + 0.02)) starts.push_back(geometry);
      }
      for (const Geometry& start : starts) fitter.descend(start);
    });
    for_each([best = ranked()[0]->best().geometry](SettingFitter& fitter) { fitter.consider(best); });
  }
  return finalists(fitters, ranked()[0]->best().misfit);
}

}  // namespace fovea
