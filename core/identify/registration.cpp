#include "core/identify/registration.h"

#include <cmath>
#include <mutex>
#include <numeric>

namespace fovea {
namespace {

constexpr Index kCoarseCells = 8;

struct ScoredView {
  double score = 0;
  View view;
};

// To mean 0 and length 1, so that a dot product is a correlation.
template <class Values>
void standardise(Values& values) {
  const double mean = std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  double squares = 0;
  for (const float value : values) squares += (value - mean) * (value - mean);
  const double factor = squares > 0 ? 1 / std::sqrt(squares) : 0;
  for (float& value : values) value = static_cast<float>((value - mean) * factor);
}

// The target cut into cells of whole pixels.
class CellGrid {
 public:
  CellGrid(const SummedImage& target, Index most_cells) {
    std::array<std::vector<double>, 2> edges;
    for (int axis = 0; axis < 2; ++axis) {
      const Index extent = target.extent(axis);
      const Index cells = std::clamp<Index>(extent / 2, std::min(extent, kCoarseCells), most_cells);
      for (Index i = 0; i <= cells; ++i) {
        const Index edge = i * extent / cells;
        edges[axis].push_back(static_cast<double>(edge));
        shares_[axis].push_back(static_cast<double>(edge) / static_cast<double>(extent));
      }
    }
    means_ = target.means(edges[0], edges[1]);
    standardise(means_);
  }

  double cell_size(const View& view, int axis) const {
    return std::abs(view[axis].to - view[axis].from) / static_cast<double>(shares_[axis].size() - 1);
  }

  double score(const SummedImage& source, const View& view) const {
    std::array<std::vector<double>, 2> edges = shares_;
    for (int axis = 0; axis < 2; ++axis) {
      for (double& edge : edges[axis]) edge = std::lerp(view[axis].from, view[axis].to, edge);
    }
    std::vector<float> means = source.means(edges[0], edges[1]);
    standardise(means);
    return std::abs(std::inner_product(means.begin(), means.end(), means_.begin(), 0.0));
  }

 private:
  std::array<std::vector<double>, 2> shares_;
  std::vector<float> means_;
};

// Moves an edge or both of a pair while that helps, in steps that halve from `step` of a cell.
ScoredView refined(const SummedImage& source, const CellGrid& grid, View view, double step, int halvings) {
  constexpr std::array<std::array<double, 2>, 8> kMoves = {
      {{1, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}};
  constexpr int kMostRounds = 40;
  ScoredView best{grid.score(source, view), view};
  for (int round = 0; round < kMostRounds && halvings >= 0; ++round) {
    const double before = best.score;
    for (int axis = 0; axis < 2; ++axis) {
      for (const auto& [first, second] : kMoves) {
        view = best.view;
        const double length = step * grid.cell_size(view, axis);
        view[axis] = {view[axis].from + first * length, view[axis].to + second * length};
        if (const double score = grid.score(source, view); score > best.score) best = {score, view};
      }
    }
    if (best.score > before) continue;
    step /= 2;
    --halvings;
  }
  return best;
}

// Lengths 7% apart, each at places a sixteenth of it apart.
std::vector<Span> coarse_spans(Index extent, double least_share) {
  std::vector<Span> spans;
  const auto whole = static_cast<double>(extent);
  for (int shrinks = 0; std::pow(0.93, shrinks) >= least_share; ++shrinks) {
    const double length = whole * std::pow(0.93, shrinks);
    const auto steps = static_cast<int>(std::ceil((whole - length) / std::max(length / 16, 0.5)));
    for (int i = 0; i <= steps && (length >= 4 || shrinks == 0); ++i) {
      const double start = steps == 0 ? 0 : (whole - length) * i / steps;
      spans.push_back({start, start + length});
    }
  }
  return spans;
}

std::vector<double> even_edges(Span span, Index cells) {
  std::vector<double> edges;
  for (Index i = 0; i <= cells; ++i)
    edges.push_back(std::lerp(span.from, span.to, static_cast<double>(i) / static_cast<double>(cells)));
  return edges;
}

// Scores every pair of spans in each of the four flips, on cells that are few enough for that.
class CoarseSearch {
 public:
  CoarseSearch(const SummedImage& source, const SummedImage& target, double most_share, double least_share)
      : source_(source),
        most_share_(most_share),
        acrosses_(coarse_spans(source.extent(1), least_share)),
        aspect_(static_cast<double>(target.extent(1)) / static_cast<double>(target.extent(0))) {
    for (std::size_t flip = 0; flip < flipped_.size(); ++flip) {
      const auto edges = [&](int axis) {
        return even_edges(flipped({0, static_cast<double>(target.extent(axis))}, flip, axis), kCoarseCells);
      };
      std::ranges::copy(target.means(edges(0), edges(1)), flipped_[flip].begin());
      standardise(flipped_[flip]);
    }
  }

  ScoredView best_with(Span down) const {
    const Index columns = std::min(source_.extent(1), kColumns);
    const std::vector<float> means = source_.means(
        even_edges(down, kCoarseCells), even_edges({0, static_cast<double>(source_.extent(1))}, columns));
    std::vector<Band> sums(columns + 2);
    for (Index i = 0; i < columns * kCoarseCells; ++i)
      sums[i / kCoarseCells + 1][i % kCoarseCells] =
          sums[i / kCoarseCells][i % kCoarseCells] + means[i % kCoarseCells * columns + i / kCoarseCells];
    ScoredView best;
    for (const Span across : acrosses_) {
      if (!is_searched(down, across)) continue;
      const double scale = static_cast<double>(columns) / static_cast<double>(source_.extent(1));
      const std::array<float, 4> scores =
          scores_of(sums, across.from * scale, (across.to - across.from) * scale / kCoarseCells);
      const std::size_t flip = std::ranges::max_element(scores) - scores.begin();
      if (scores[flip] > best.score)
        best = {scores[flip], {flipped(down, flip, 0), flipped(across, flip, 1)}};
    }
    return best;
  }

 private:
  using Band = std::array<float, kCoarseCells>;
  static constexpr Index kColumns = 384;

  static Span flipped(Span span, std::size_t flip, int axis) {
    return (flip >> axis & 1) != 0 ? Span{span.to, span.from} : span;
  }

  // A large part may be stretched in any way, and a small one by a little over two.
  bool is_searched(Span down, Span across) const {
    const double share = std::min((down.to - down.from) / static_cast<double>(source_.extent(0)),
                                  (across.to - across.from) / static_cast<double>(source_.extent(1)));
    const double stretch = (across.to - across.from) / (down.to - down.from) / aspect_;
    return share <= most_share_ && (share > 0.25 || (stretch < 2.2 && stretch > 1 / 2.2));
  }

  std::array<float, 4> scores_of(const std::vector<Band>& sums, double start, double cell) const {
    std::array<Band, kCoarseCells + 1> edges;
    for (Index x = 0; x <= kCoarseCells; ++x) {
      const double at = start + cell * static_cast<double>(x);
      const auto below = static_cast<Index>(at);
      const auto part = static_cast<float>(at - static_cast<double>(below));
      for (Index y = 0; y < kCoarseCells; ++y)
        edges[x][y] = sums[below][y] + part * (sums[below + 1][y] - sums[below][y]);
    }
    std::array<Band, 6> totals{};
    const float first = edges[1][0] - edges[0][0];
    for (Index x = 0; x < kCoarseCells; ++x) {
      for (Index y = 0; y < kCoarseCells; ++y) {
        const float value = edges[x + 1][y] - edges[x][y] - first;
        for (std::size_t flip = 0; flip < 4; ++flip)
          totals[flip][y] += value * flipped_[flip][y * kCoarseCells + x];
        totals[4][y] += value;
        totals[5][y] += value * value;
      }
    }
    const auto total = [&](std::size_t i) { return std::reduce(totals[i].begin(), totals[i].end()); };
    const float squares = total(5) - total(4) * total(4) / (kCoarseCells * kCoarseCells);
    const float factor = squares > 0 ? 1 / std::sqrt(squares) : 0;
    return {std::abs(total(0)) * factor, std::abs(total(1)) * factor, std::abs(total(2)) * factor,
            std::abs(total(3)) * factor};
  }

  const SummedImage& source_;
  double most_share_;
  std::vector<Span> acrosses_;
  double aspect_;
  std::array<std::array<float, kCoarseCells * kCoarseCells>, 4> flipped_{};
};

// The best that differ from each other by more than `apart` of their size.
void keep_best(std::vector<ScoredView>& views, std::size_t most, double apart) {
  std::ranges::stable_sort(views, std::greater(), &ScoredView::score);
  std::vector<ScoredView> kept;
  for (const ScoredView& each : views) {
    const auto is_near = [&](const ScoredView& other) {
      return std::ranges::equal(each.view, other.view, [&](Span a, Span b) {
        return std::max(std::abs(a.from - b.from), std::abs(a.to - b.to)) <= apart * std::abs(a.to - a.from);
      });
    };
    if (kept.size() < most && each.score > 0 && std::ranges::none_of(kept, is_near)) kept.push_back(each);
  }
  views = kept;
}

}  // namespace

SummedImage::SummedImage(const Planes& planes, std::array<Range, 2> part)
    : extents_{part[0].size(), part[1].size()}, sums_((extents_[0] + 2) * (extents_[1] + 2)) {
  // A fourth is alpha.
  const Index channels = std::min<Index>(planes.channels, 3);
  const Index pitch = extents_[1] + 2;
  double offset = 0;
  for (Index c = 0; c < channels; ++c)
    offset += planes.at(c, part[0].start + extents_[0] / 2, part[1].start + extents_[1] / 2);
  for (Index y = 0; y < extents_[0]; ++y) {
    double along = 0;
    for (Index x = 0; x < extents_[1]; ++x) {
      for (Index c = 0; c < channels; ++c) along += planes.at(c, part[0].start + y, part[1].start + x);
      along -= offset;
      sums_[(y + 1) * pitch + x + 1] = sums_[y * pitch + x + 1] + along;
    }
  }
}

std::vector<float> SummedImage::means(const std::vector<double>& down,
                                      const std::vector<double>& across) const {
  const auto inside = [&](double edge, int axis) {
    return std::clamp(edge, 0.0, static_cast<double>(extents_[axis]));
  };
  const Index pitch = extents_[1] + 2;
  std::vector<float> result;
  result.reserve((down.size() - 1) * (across.size() - 1));
  std::vector<double> above(across.size());
  std::vector<double> below(across.size());
  for (std::size_t i = 0; i < down.size(); ++i) {
    const double y = inside(down[i], 0);
    const double part_down = y - std::floor(y);
    const double* upper = &sums_[static_cast<Index>(y) * pitch];
    for (std::size_t j = 0; j < across.size(); ++j) {
      const double x = inside(across[j], 1);
      const auto left = static_cast<Index>(x);
      const double first = upper[left] + part_down * (upper[left + pitch] - upper[left]);
      const double second = upper[left + 1] + part_down * (upper[left + 1 + pitch] - upper[left + 1]);
      below[j] = first + (x - static_cast<double>(left)) * (second - first);
      if (i == 0 || j == 0) continue;
      const double area = (y - inside(down[i - 1], 0)) * (x - inside(across[j - 1], 1));
      result.push_back(std::abs(area) > 1e-6
                           ? static_cast<float>((below[j] - below[j - 1] - above[j] + above[j - 1]) / area)
                           : 0);
    }
    std::swap(above, below);
  }
  return result;
}

std::vector<View> find_views(const SummedImage& source, const SummedImage& target, double most_share,
                             double least_share, const Context& context) {
  struct Level {
    std::size_t views;
    Index cells;
    double step;
    int halvings;
  };
  const CoarseSearch coarse(source, target, most_share, least_share);
  const std::vector<Span> downs = coarse_spans(source.extent(0), least_share);
  std::vector<ScoredView> views(downs.size());
  context.for_chunks(std::ssize(downs), 8, [&](Range chunk) {
    for (Index i = chunk.start; i < chunk.stop; ++i) views[i] = coarse.best_with(downs[i]);
  });
  for (const Level& level : {Level{160, 14, 0.4, 1}, Level{10, 32, 0.4, 2}, Level{2, 112, 0.5, 7}}) {
    keep_best(views, level.views, 0.02);
    // Refining those that are far behind finds nothing.
    if (level.views == 2)
      std::erase_if(views, [best = views.empty() ? 0 : views[0].score](const ScoredView& each) {
        return each.score < 0.3 || 1 - each.score > 4 * (1 - best) + 1e-3;
      });
    const CellGrid grid(target, level.cells);
    context.for_chunks(std::ssize(views), 1, [&](Range one) {
      views[one.start] = refined(source, grid, views[one.start].view, level.step, level.halvings);
    });
  }
  keep_best(views, 2, 0.002);
  std::vector<View> found;
  found.reserve(views.size());
  for (const ScoredView& each : views) found.push_back(each.view);
  return found;
}

View find_crop(const Planes& source, const Planes& target, std::array<Range, 2> part,
               const Context& context) {
  constexpr Index kProbes = 24;
  const Index height = part[0].size();
  const Index width = part[1].size();
  const Index channel = std::min<Index>(source.channels, 3) / 2;
  std::array<std::array<Index, 2>, kProbes> places{};
  std::array<float, kProbes> wanted{};
  for (Index i = 0; i < kProbes; ++i) {
    const Index flat = scattered_position(i, height * width);
    places[i] = {flat / width, flat % width};
    wanted[i] = target.at(std::min<Index>(target.channels, 3) / 2, part[0].start + places[i][0],
                          part[1].start + places[i][1]);
  }
  standardise(wanted);
  const Index lefts = source.width - width + 1;
  std::vector<ScoredView> best(4 * (source.height - height + 1));
  context.for_chunks(std::ssize(best), items_per_chunk(lefts * kProbes), [&](Range chunk) {
    for (Index k = chunk.start; k < chunk.stop; ++k) {
      const Index top = k / 4;
      const std::array flips = {k % 2 == 1, k % 4 >= 2};
      std::vector<float> dots(lefts);
      std::vector<float> sums(lefts);
      std::vector<float> squares(lefts);
      const float* origin = source.row(channel, top);
      for (Index i = 0; i < kProbes; ++i) {
        const float* row = source.row(channel, top + (flips[0] ? height - 1 - places[i][0] : places[i][0])) +
                           (flips[1] ? width - 1 - places[i][1] : places[i][1]);
        for (Index x = 0; x < lefts; ++x) {
          const float value = row[x] - origin[x];
          dots[x] += value * wanted[i];
          sums[x] += value;
          squares[x] += value * value;
        }
      }
      const auto span = [](Index start, Index length, bool is_flipped) {
        return Span{static_cast<double>(start + (is_flipped ? length : 0)),
                    static_cast<double>(start + (is_flipped ? 0 : length))};
      };
      for (Index x = 0; x < lefts; ++x) {
        const float spread = squares[x] - sums[x] * sums[x] / kProbes;
        if (spread > 0 && dots[x] * dots[x] > best[k].score * spread)
          best[k] = {dots[x] * dots[x] / spread, {span(top, height, flips[0]), span(x, width, flips[1])}};
      }
    }
  });
  return std::ranges::max(best, {}, &ScoredView::score).view;
}

}  // namespace fovea
