#include "core/identify/pipelines.h"

#include <bit>
#include <map>
#include <numeric>

#include <cmath>
#include "core/base/cache.h"
#include "core/identify/image_trials.h"

namespace fovea {
namespace {

constexpr Index kMostPlanes = 4;

// Among those that agree, the library that people use most for such values comes first.
std::vector<const ResizeSetting*> allowed_settings(const Arguments& fixed, bool is_photo) {
  using enum ResizeConvention;
  const std::array order = is_photo ? std::array{pillow, opencv, torch, tf2, tf1, jax, onnx}
                                    : std::array{torch, tf2, opencv, pillow, jax, tf1, onnx};
  std::vector<const ResizeSetting*> settings;
  for (const ResizeSetting& setting : all_resize_settings()) {
    const auto agrees = [&](const auto& given) {
      const bool is_geometry = given.first == "size" || given.first == "layout" || given.first == "grid";
      return is_geometry || (setting.arguments.contains(given.first) &&
                             setting.arguments.at(given.first) == lower_case(given.second));
    };
    // It differs from half_pixel only in an output of one pixel.
    const bool is_twin = setting.options.coordinates == ResizeCoordinates::pytorch_half_pixel &&
                         !fixed.contains("coordinates");
    if (std::ranges::all_of(fixed, agrees) && !is_twin) settings.push_back(&setting);
  }
  std::ranges::stable_sort(settings, {}, [&](const ResizeSetting* setting) {
    return std::ranges::find(order, setting->options.convention) - order.begin();
  });
  return settings;
}

bool keeps_fixed(const Trial& trial, const Arguments& fixed) {
  if (fixed.empty()) return true;
  const auto resize = std::ranges::find_if(trial.steps, &Move::is_main);
  return resize != trial.steps.end() && std::ranges::all_of(fixed, [&](const auto& given) {
           return resize->arguments.contains(given.first) &&
                  list_entries(resize->arguments.at(given.first)) == list_entries(lower_case(given.second));
         });
}

// Without the outer rows and columns that have the colour of a corner.
std::array<Range, 2> inside_border(const Planes& image, std::vector<double>& colour) {
  const std::array<Range, 2> whole = {Range{0, image.height}, Range{0, image.width}};
  for (const auto& corner : {std::pair<Index, Index>(0, 0), std::pair(image.height - 1, image.width - 1)}) {
    std::array<Range, 2> inner = whole;
    const auto is_border = [&](int axis, Index line) {
      for (Index i = 0; i < whole[1 - axis].stop * image.channels; ++i) {
        const Index c = i % image.channels;
        const Index along = i / image.channels;
        if (image.at(c, axis == 0 ? line : along, axis == 0 ? along : line) !=
            image.at(c, corner.first, corner.second))
          return false;
      }
      return true;
    };
    for (int axis = 0; axis < 2; ++axis) {
      while (inner[axis].size() > 0 && is_border(axis, inner[axis].start)) ++inner[axis].start;
      while (inner[axis].size() > 0 && is_border(axis, inner[axis].stop - 1)) --inner[axis].stop;
    }
    if (std::min(inner[0].size(), inner[1].size()) < 2 ||
        inner[0].size() * inner[1].size() == image.height * image.width)
      continue;
    for (Index c = 0; c < image.channels; ++c) colour.push_back(image.at(c, corner.first, corner.second));
    return inner;
  }
  return whole;
}

// Whether nearly all values are among a photo's levels and a border's. A damaged part may hold others.
bool has_few_values(const Planes& image) {
  constexpr Index kSampled = 4096;
  constexpr std::size_t kLevels = 257;
  const Index size = image.height * image.width;
  const Index sampled = std::min(size, kSampled);
  std::map<std::uint32_t, Index> tally;
  for (Index i = 0; i < sampled; ++i)
    ++tally[std::bit_cast<std::uint32_t>(image.values[scattered_position(i, size)])];
  Dims counts;
  for (const auto& entry : tally) counts.push_back(entry.second);
  std::ranges::sort(counts, std::greater());
  counts.resize(kLevels);
  return 100 * std::reduce(counts.begin(), counts.end()) >= 95 * sampled;
}

std::vector<Dims> channel_orders(Index source, Index target) {
  if (target == 1 && source <= kMostPlanes) {
    std::vector<Dims> singles;
    for (Index c = 0; c < source; ++c) singles.push_back({c});
    return singles;
  }
  Dims order(std::min(target, kMostPlanes));
  std::iota(order.begin(), order.end(), 0);
  return target == 3 ? std::vector<Dims>{order, {2, 1, 0}} : std::vector(1, order);
}

// Each way to name the observed axes so that the images and channels are the input's, the usual ways first.
std::vector<ImageReading> readings_under(Layout layout, const Tensor& input, const Tensor& observed) {
  const ImageGeometry in = image_geometry(input.spec().shape, layout);
  const Dims dims = without_unit_axes(observed.dims());
  std::vector<ImageReading> readings;
  // A square image that was flattened.
  const auto side =
      dims.size() == (in.images > 1 ? 2U : 1U) ? std::llround(std::sqrt(dims.back() / in.channels)) : 0;
  if (side > 3 && in.images * side * side * in.channels == observed.size() &&
      std::min(in.height, in.width) > 1) {
    for (const char* order : in.channels > 1 ? std::vector{"hwc", "chw"} : std::vector{"hw"})
      readings.push_back(
          {layout, (in.images > 1 ? "n" : "") + std::string(order), {side, side}, in.channels});
  }
  for (const char* order : {"hwc", "chw", "hw", "whc", "cwh", "wh", "hcw"}) {
    const std::string letters = (in.images > 1 ? "n" : "") + std::string(order);
    if (letters.size() != dims.size() || (in.images > 1 && dims[0] != in.images) ||
        std::min(in.height, in.width) < 2)
      continue;
    const auto extent = [&](char letter) {
      return letters.find(letter) == std::string::npos ? 1 : dims[letters.find(letter)];
    };
    const bool drops_channels =
        in.channels <= kMostPlanes && (extent('c') == 1 || (extent('c') == 3 && in.channels == 4));
    if (extent('c') == in.channels || drops_channels)
      readings.push_back({layout, letters, {extent('h'), extent('w')}, extent('c')});
  }
  return readings;
}

class ImageSearch {
 public:
  ImageSearch(Jury& jury, const Tensor& input, const ImageReading& reading, const Arguments& fixed,
              const Context& context)
      : jury_(jury),
        input_(input),
        reading_(reading),
        fixed_(fixed),
        context_(context),
        source_(source_planes()),
        target_(target_planes()),
        inner_(inside_border(target_, reading_.border)) {
    reading_.has_few_values = has_few_values(target_);
    reading_.inner = inner_;
    // Only the first few channels were looked at.
    if (reading_.channels > kMostPlanes && !reading_.border.empty())
      reading_.border.resize(reading_.channels, reading_.border[0]);
  }

  // From the cheapest and likeliest to the dearest.
  static constexpr int kRounds = 3;

  void run(int round) {
    if (round == 0) return try_whole();
    if (!summed_) summed_.emplace(source_, std::array{Range{0, source_.height}, Range{0, source_.width}});
    const SummedImage target(target_, inner_);
    if (round == 1) return try_views(find_views(*summed_, target, 1, 0.25, context_), false);
    // A view that explains nearly all is the right one, whether or not a chain was found for it.
    if (least_misfit_ < 0.05) return;
    if (inner_[0].size() <= source_.height && inner_[1].size() <= source_.width)
      try_views({find_crop(source_, target_, inner_, context_)}, false);
    if (!jury_.is_convinced()) try_views(find_views(*summed_, target, 0.27, 0.07, context_), false);
  }

 private:
  Planes source_planes() const {
    const ImageGeometry in = image_geometry(input_.spec().shape, reading_.layout);
    return {input_,
            in.height,
            in.width,
            std::min(in.channels, kMostPlanes),
            {0, in.y_stride(), in.x_stride(), in.channel_stride()},
            context_};
  }

  Planes target_planes() const {
    Dims dims;
    for (const char letter : reading_.observed)
      dims.push_back(letter == 'c' ? reading_.channels : reading_.size[letter == 'h' ? 0 : 1]);
    const Dims strides = strides_of(dims);
    const auto stride = [&](char letter) {
      return reading_.observed.find(letter) == std::string::npos ? 0
                                                                 : strides[reading_.observed.find(letter)];
    };
    return {jury_.seen().tensor,
            reading_.size[0],
            reading_.size[1],
            std::min(reading_.channels, kMostPlanes),
            {0, stride('h'), stride('w'), stride('c')},
            context_};
  }

  void try_whole() {
    const auto height = static_cast<double>(source_.height);
    const auto width = static_cast<double>(source_.width);
    try_views({{Span{0, height}, Span{0, width}},
               {Span{0, height}, Span{width, 0}},
               {Span{height, 0}, Span{0, width}},
               {Span{height, 0}, Span{width, 0}}},
              true);
    // A flat margin may be the input's own.
    if (jury_.is_convinced() || reading_.border.empty()) return;
    const std::array inner = std::exchange(inner_, {Range{0, target_.height}, Range{0, target_.width}});
    try_views({{Span{0, height}, Span{0, width}}}, true);
    inner_ = inner;
  }

  void try_views(const std::vector<View>& views, bool is_whole) {
    const Index channels = image_geometry(input_.spec().shape, reading_.layout).channels;
    const ResizeProblem problem{
        source_,
        target_,
        inner_,
        channel_orders(channels, reading_.channels),
        allowed_settings(fixed_, jury_.seen().is_from_photo && reading_.has_few_values),
        is_whole};
    for (const ResizeFit& fit :
         views.empty() ? std::vector<ResizeFit>() : fit_resizes(problem, views, context_)) {
      least_misfit_ = std::min(least_misfit_, fit.misfit);
      // A poor fit is heard only to be named as the nearest, for which a few will do.
      if (fit.misfit > 0.03 && ++poor_fits_ % 5 != 1) continue;
      for (const Trial& trial : image_trials(fit, reading_, input_, context_)) {
        if (keeps_fixed(trial, fixed_)) jury_.hear(trial);
      }
    }
    poor_fits_ = 0;
  }

  Jury& jury_;
  const Tensor& input_;
  ImageReading reading_;
  const Arguments& fixed_;
  Context context_;
  Planes source_;
  Planes target_;
  std::array<Range, 2> inner_;
  std::optional<SummedImage> summed_;
  double least_misfit_ = 1;
  int poor_fits_ = 0;
};

// Of a count of cells, the squarest first.
std::vector<std::array<Index, 2>> grids_of(Index cells) {
  std::vector<std::array<Index, 2>> grids;
  for (auto side = static_cast<Index>(std::sqrt(cells)); side >= 2 && 5 * side * side >= cells; --side) {
    if (cells % side != 0) continue;
    grids.push_back({side, cells / side});
    if (side * side != cells) grids.push_back({cells / side, side});
  }
  return grids;
}

// A position embedding: a few tokens that pass through, and then a grid.
void try_tokens(Jury& jury, const Tensor& input, const Arguments& fixed, const Context& context) {
  constexpr Index kMostPrefix = 8;
  const Tensor& observed = jury.seen().tensor;
  const Dims from = without_unit_axes(input.dims());
  const Dims to = without_unit_axes(observed.dims());
  if (input.rank() > 3 || from.size() < 2 || from.size() != to.size() || from.back() != to.back() ||
      from == to || (from.size() == 3 && from[0] != to[0]))
    return;
  const Index channels = from.back();
  const Index planes = std::min(channels, kMostPlanes);
  const auto grid_in = [&](const Tensor& tensor, Index prefix, std::array<Index, 2> grid) {
    return Planes(tensor, grid[0], grid[1], planes, {prefix * channels, grid[1] * channels, channels, 1},
                  context);
  };
  const auto text = [](std::array<Index, 2> grid) { return fmt::format("{},{}", grid[0], grid[1]); };
  for (Index prefix = 0; prefix <= kMostPrefix && !jury.is_convinced(); ++prefix) {
    for (const auto grid : grids_of(std::max<Index>(0, from[from.size() - 2] - prefix))) {
      const Planes source = grid_in(input, prefix, grid);
      for (const auto size :
           jury.is_convinced() ? grids_of(0) : grids_of(std::max<Index>(0, to[to.size() - 2] - prefix))) {
        const Planes target = grid_in(observed, prefix, size);
        const ResizeProblem problem{source,
                                    target,
                                    {Range{0, size[0]}, Range{0, size[1]}},
                                    {channel_orders(channels, channels)[0]},
                                    allowed_settings(fixed, false),
                                    true};
        for (const ResizeFit& fit : fit_resizes(problem, {{Span{0, 1}, Span{0, 1}}}, context)) {
          const Trial trial = lone_resize_trial(
              *fit.setting, {{"size", text(size)}, {"grid", text(grid)}, {"layout", "tokens"}}, input,
              context);
          if (keeps_fixed(trial, fixed)) jury.hear(trial);
        }
      }
    }
  }
}

}  // namespace

void try_pipelines(Jury& jury, const Tensor& input, const Arguments& fixed, const Context& context) {
  Cache statistics(Index{1} << 16);
  Context quiet = context.unreported();
  if (!quiet.cache) quiet.cache = &statistics;
  if (input.size() == 0) return;
  const bool was_convinced = jury.is_convinced();
  std::vector<ImageReading> readings;
  for (const Layout layout : possible_layouts(input.spec())) {
    const bool is_known = input.spec().axes == ImageAxes::image_file && !readings.empty();
    if (!is_known)
      std::ranges::copy(readings_under(layout, input, jury.seen().tensor), std::back_inserter(readings));
  }
  // Rows and columns are seldom exchanged, so those readings wait until the others have failed.
  const auto exchanged = std::stable_partition(
      readings.begin(), readings.end(),
      [](const ImageReading& reading) { return reading.observed.find("hw") != std::string::npos; });
  const Index usual = exchanged - readings.begin();
  std::vector<std::unique_ptr<ImageSearch>> searches(readings.size());
  Index done = 0;
  for (const Range group : {Range{0, usual}, Range{usual, std::ssize(readings)}}) {
    for (int round = 0; round < (group.start == 0 ? ImageSearch::kRounds : 2); ++round) {
      for (Index i = group.start; i < group.stop; ++i) {
        // After another op's match, a plain crop is still worth listing beside it.
        if (jury.is_convinced() && !(was_convinced && i == 0 && round < 2)) return;
        if (!searches[i]) searches[i] = std::make_unique<ImageSearch>(jury, input, readings[i], fixed, quiet);
        searches[i]->run(round);
        context.report(0.1 + 0.8 * static_cast<double>(++done) /
                                 static_cast<double>(ImageSearch::kRounds * readings.size()));
      }
      if (group.start == 0 && round == 0) try_tokens(jury, input, fixed, quiet);
    }
    if (jury.is_near()) return;
  }
}

}  // namespace fovea
