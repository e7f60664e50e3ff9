#include "core/identify/leftover.h"

#include <cmath>
#include "core/identify/line_fit.h"
#include "core/tensor/difference.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

class Leftover {
 public:
  Leftover(const Tensor& guessed, const Tensor& observed, const LeftoverHints& hints, const Context& context)
      : guessed_(guessed), observed_(observed), hints_(hints), differs_(guessed.size()) {
    if (hints.layout) images_ = image_geometry(guessed.spec().shape, *hints.layout);
    context.in_order().for_chunks(guessed.size(), kChunkElements, [&](Range chunk) {
      const ChunkErrors errors(guessed, observed, chunk);
      for (Index i = 0; i < chunk.size(); ++i) {
        if (!errors.mismatches(i, hints.tolerance)) continue;
        differs_[chunk.start + i] = true;
        ++count_;
        largest_ = std::isnan(errors.absolute[i]) ? INFINITY : std::max(largest_, errors.absolute[i]);
      }
    });
  }

  std::string text() const {
    for (const auto kind : {&Leftover::in_flat_rows, &Leftover::in_one_place, &Leftover::as_resampling,
                            &Leftover::as_curve, &Leftover::as_noise}) {
      if (std::string found = (this->*kind)(); !found.empty()) return found;
    }
    return fmt::format("What is left has no plain pattern: {} of the elements, by up to {}.", share(),
                       amount());
  }

 private:
  static constexpr Index kSampled = 20000;

  std::string share() const {
    return fmt::format(
        "{:.2g}%", std::min(99.0, 100 * static_cast<double>(count_) / static_cast<double>(guessed_.size())));
  }
  std::string amount() const {
    return hints_.level > 0 && std::isfinite(largest_)
               ? fmt::format("{:.3g} level{}", std::round(10 * largest_ / hints_.level) / 10,
                             std::abs(largest_ / hints_.level - 1) < 0.05 ? "" : "s")
               : fmt::format("{:.3g}", largest_);
  }

  // The one value of a line of elements, if it has only one.
  static std::optional<std::string> only_value(const Tensor& tensor, Run run) {
    const std::string first = tensor.flat_at(run.first).text();
    for (Index i = 1; i < run.count; ++i) {
      if (tensor.flat_at(run[i]).text() != first) return std::nullopt;
    }
    return first;
  }

  // Rows that hold one value on either side, as masked ones do, if nothing else differs.
  std::string flat_rows_along(int axis) const {
    const Dims& dims = guessed_.dims();
    const Index stride = strides_of(dims)[axis];
    Lines rows;
    std::string values;
    for (Index row = 0; row < guessed_.size() / dims[axis]; ++row) {
      const Run run{row / stride * stride * dims[axis] + row % stride, dims[axis], stride};
      Index own = 0;
      for (Index i = 0; i < run.count; ++i) own += differs_[run[i]] ? 1 : 0;
      if (own == 0) continue;
      const auto guessed = only_value(guessed_, run);
      const auto observed = only_value(observed_, run);
      if (2 * own < run.count || (!guessed && !observed)) return {};
      rows.push_back(Box::along(unflatten(dims, run.first), axis, {0, dims[axis]}).text());
      if (values.empty())
        values = (observed ? "the observed tensor holds " + *observed : "the observed tensor has values") +
                 (guessed ? ", and the chain gives " + *guessed : "");
    }
    return fmt::format("Only {} whole row{}, {}: there {}, as happens where a row is masked.", rows.size(),
                       rows.size() == 1 ? " differs" : "s differ", first_few(rows, 4), values);
  }

  std::string in_flat_rows() const {
    for (int axis = guessed_.rank() - 1; axis >= 0 && 10 * count_ < 9 * guessed_.size(); --axis) {
      std::string found = guessed_.dims()[axis] > 3 ? flat_rows_along(axis) : "";
      if (!found.empty()) return found;
    }
    return {};
  }

  std::string in_one_place() const {
    if (!images_) return {};
    Range rows{kMaxIndex, 0};
    Range columns{kMaxIndex, 0};
    Index depth = 0;
    for (Index flat = 0; flat < guessed_.size(); ++flat) {
      if (!differs_[flat]) continue;
      const Pixel at = images_->pixel(flat);
      rows = {std::min(rows.start, at.y), std::max(rows.stop, at.y + 1)};
      columns = {std::min(columns.start, at.x), std::max(columns.stop, at.x + 1)};
      depth =
          std::max(depth, 1 + std::min({at.y, at.x, images_->height - 1 - at.y, images_->width - 1 - at.x}));
    }
    const bool reaches_along = 2 * rows.size() > images_->height || 2 * columns.size() > images_->width;
    if (reaches_along && 6 * depth <= std::min(images_->height, images_->width))
      return fmt::format(
          "Only a border differs, {} pixel{} deep, by up to {}: the edge is treated in another way.", depth,
          depth == 1 ? "" : "s", amount());
    if (3 * rows.size() * columns.size() > images_->height * images_->width) return {};
    return fmt::format("Only a patch differs, in rows {} to {} and columns {} to {}, by up to {}.",
                       rows.start, rows.stop - 1, columns.start, columns.stop - 1, amount());
  }

  // A small shift leaves a difference in proportion to the slope, another scale one that grows from the
  // middle too, and a blur one in proportion to the curvature.
  std::string as_resampling() const {
    enum { kDown, kAcross, kTaller, kWider, kCurvature, kTerms };
    std::array<std::vector<ValuePair>, kTerms> terms;
    for (Index i = 0; images_ && i < std::min(kSampled, guessed_.size()); ++i) {
      const Index flat = scattered_position(i, guessed_.size());
      const Pixel at = images_->pixel(flat);
      if (at.y == 0 || at.x == 0 || at.y + 1 == images_->height || at.x + 1 == images_->width) continue;
      const auto value = [&](Index by) { return operand(guessed_, flat + by); };
      const Index row = images_->y_stride();
      const Index column = images_->x_stride();
      const double down = (value(-row) - value(row)) / 2;
      const double across = (value(-column) - value(column)) / 2;
      const auto from_middle = [](Index position, Index extent) {
        return static_cast<double>(position) / static_cast<double>(extent) - 0.5;
      };
      const std::array own = {down, across, down * from_middle(at.y, images_->height),
                              across * from_middle(at.x, images_->width),
                              value(-row) + value(row) + value(-column) + value(column) - 4 * value(0)};
      for (int term = 0; term < kTerms; ++term)
        terms[term].push_back({own[term], operand(observed_, flat) - value(0)});
    }
    const std::vector<LineFit> lines(terms.begin(), terms.end());
    const auto explained = [&](int term) { return 1 - lines[term].squares_left / lines[term].squares_out; };
    const double by_scale = explained(kTaller) + explained(kWider);
    if (by_scale > 0.15 && by_scale + explained(kDown) + explained(kAcross) > 0.5)
      return fmt::format(
          "What is left is a slightly other scale, by {:.2f} pixels over the height and {:.2f} over the "
          "width, as when a library is given a factor and not a size.",
          lines[kTaller].slope, lines[kWider].slope);
    // A shift by part of a pixel is interpolated, which blurs too.
    if (const double by_shift = explained(kDown) + explained(kAcross);
        by_shift > 0.2 && by_shift + explained(kCurvature) > 0.5)
      return fmt::format("What is left is a shift of about {:.2f} pixels down and {:.2f} to the right.",
                         lines[kDown].slope, lines[kAcross].slope);
    if (!(explained(kCurvature) > 0.4)) return {};
    return lines[kCurvature].slope > 0 ? "The observed image is smoother, as after a blur or a second resize."
                                       : "The observed image is sharper.";
  }

  // Then the difference depends on the value alone, so neighbours by value have the same.
  std::string as_curve() const {
    ChannelPairs channels(images_ ? images_->channels : 1);
    for (Index i = 0; i < std::min(kSampled, guessed_.size()); ++i) {
      const Index flat = scattered_position(i, guessed_.size());
      const ValuePair pair{operand(guessed_, flat), operand(observed_, flat) - operand(guessed_, flat)};
      if (std::isfinite(pair.out)) channels[images_ ? images_->pixel(flat).channel : 0].push_back(pair);
    }
    double steps = 0;
    double squares = 0;
    for (std::vector<ValuePair>& pairs : channels) {
      std::ranges::stable_sort(pairs, {}, &ValuePair::in);
      for (std::size_t i = 1; i < pairs.size(); ++i)
        steps += std::pow(pairs[i].out - pairs[i - 1].out, 2) / 2;
      squares += LineFit(pairs).squares_out;
    }
    if (guessed_.size() < 200 || !(steps < 0.15 * squares)) return {};
    return fmt::format(
        "What is left depends on the value alone, by up to {}: it went through a curve, such as a gamma or a "
        "clip.",
        amount());
  }

  std::string as_noise() const {
    if (!(largest_ <= 4.5 * hints_.level)) return {};
    return fmt::format(
        "What is left is noise of up to {} in {} of the elements, as from another JPEG decoder or another "
        "rounding.",
        amount(), share());
  }

  const Tensor& guessed_;
  const Tensor& observed_;
  const LeftoverHints& hints_;
  std::optional<ImageGeometry> images_;
  std::vector<bool> differs_;
  Index count_ = 0;
  double largest_ = 0;
};

}  // namespace

std::string describe_leftover(const Tensor& guessed, const Tensor& observed, const LeftoverHints& hints,
                              const Context& context) {
  return Leftover(guessed, observed, hints, context).text();
}

}  // namespace fovea
