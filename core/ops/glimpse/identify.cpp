#include <fmt/core.h>

#include <cstring>

#include <cmath>
#include "core/ops/glimpse/descriptors.h"
#include "core/ops/glimpse/kernels.h"
#include "core/ops/glimpse/locate.h"
#include "core/ops/glimpse/windows.h"
#include "core/tensor/layout.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

constexpr std::array kConventionNames = {"tf1", "tf2", "ram"};
constexpr const char* kTellingOffsets =
    "offsets away from the centre with y unlike x, on an image that is not square and whose values all "
    "differ; "
    "tf1 and tf2 always agree when normalized and centered, and ram differs from them only at odd sizes and "
    "over the top or left edge";

struct Interpretation {
  GlimpseGeometry geometry;
  Arguments arguments;
};

// The ways to read the observed shape as glimpses of the input. Other frameworks drop unit axes freely.
std::vector<Interpretation> readings_of(const Clues& clues) {
  const Dims& seen = clues.observed.dims();
  std::vector<Interpretation> readings;
  for (const Layout layout : possible_layouts(clues.inputs[kImages].spec())) {
    const ImageGeometry in = image_geometry(clues.inputs[kImages].spec().shape, layout);
    for (const int from_end : {3, 2}) {
      const int at = static_cast<int>(seen.size()) - from_end;
      const bool channels_fit =
          in.channels_first ? from_end == 2 && (in.channels == 1 || (at > 0 && seen[at - 1] == in.channels))
                            : (from_end == 3 ? at >= 0 && seen.back() == in.channels
                                             : in.channels == 1 && seen.size() >= 2 && seen.back() != 1);
      if (at < 0 || !channels_fit || clues.observed.size() == 0 || in.images == 0 ||
          !clues.allows("layout", name_of(layout)))
        continue;
      const Index count = clues.observed.size() / (seen[at] * seen[at + 1] * in.channels);
      if (count % in.images != 0) continue;
      readings.push_back({{.in = in,
                           .glimpses = {count, seen[at], seen[at + 1], in.channels, in.channels_first},
                           .per_image = count / in.images},
                          with_window_size({{"layout", name_of(layout)}}, seen[at], seen[at + 1])});
    }
  }
  return readings;
}

Arguments coordinate_arguments(Coordinates coordinates) {
  return {{"convention", kConventionNames[static_cast<std::size_t>(coordinates.convention)]},
          {"normalized", coordinates.normalized ? "true" : "false"},
          {"centered", coordinates.centered ? "true" : "false"}};
}

std::vector<Coordinates> coordinates_allowed(const Clues& clues) {
  std::vector<Coordinates> all = {{Convention::ram}};
  for (int mode = 0; mode < 8; ++mode)
    all.insert(all.end() - 1,
               {mode % 2 == 0 ? Convention::tf1 : Convention::tf2, mode / 2 % 2 == 0, mode / 4 == 0});
  std::erase_if(all, [&](Coordinates coordinates) {
    return std::ranges::any_of(coordinate_arguments(coordinates),
                               [&](const auto& entry) { return !clues.allows(entry.first, entry.second); });
  });
  return all;
}

Tensor swapped_pairs(const Tensor& offsets) {
  std::vector<float> values(offsets.size());
  for (Index i = 0; i < offsets.size(); ++i) values[i] = offset_as_float(operand(offsets, i ^ 1));
  return Tensor::from(offsets.dims(), values);
}

struct Trial {
  Candidate candidate;
  Index misfits = 0;
  Index copied = 0;
  bool needs_noise = false;
};

Trial try_windows(const GlimpseLocator& locator, const Interpretation& reading, Coordinates coordinates,
                  const std::vector<Tensor>& inputs, const Context& context) {
  GlimpseGeometry geometry = reading.geometry;
  geometry.coordinates = coordinates;
  const std::vector<Window> windows = all_windows(geometry, inputs[kOffsets], context);
  Trial trial{{reading.arguments, inputs}};
  bool zero = true;
  Index telling = 0;
  for (Index glimpse = 0; glimpse < std::ssize(windows); ++glimpse) {
    const Overlay overlay = locator.overlay(glimpse, windows[glimpse]);
    trial.misfits += overlay.fits() ? 0 : 1;
    zero &= overlay.fill_is_zero;
    trial.copied += overlay.copied_pixels;
    telling += overlay.telling_copies;
  }
  trial.needs_noise = !zero;
  // Windows that meet the image nowhere, or only in a blank margin, fit any noise and prove nothing.
  if (trial.copied == 0 || (trial.needs_noise && telling == 0)) trial.misfits = kMaxIndex;
  trial.candidate.arguments.merge(coordinate_arguments(coordinates));
  trial.candidate.arguments["noise"] =
      zero || trial.misfits > 0
          ? "zero"
          : (locator.likelier_noise(windows) == Noise::gaussian ? "gaussian" : "uniform");
  return trial;
}

void add_by_offsets(const Clues& clues, const Interpretation& reading, const GlimpseLocator& locator,
                    std::vector<Candidate>& candidates) {
  const Tensor& given = clues.inputs[kOffsets];
  if (given.size() != 2 * reading.geometry.glimpses.images) return;
  for (Index i = 0; i < given.size(); ++i) {
    if (!std::isfinite(operand(given, i))) return candidates.push_back({reading.arguments});
  }
  const Tensor swapped = swapped_pairs(given);
  const bool symmetric =
      std::memcmp(swapped.bytes(), swapped_pairs(swapped).bytes(), swapped.byte_size()) == 0;
  std::vector<Trial> trials;
  for (const bool swap : {false, true}) {
    for (const Coordinates coordinates :
         swap&& symmetric ? std::vector<Coordinates>() : coordinates_allowed(clues)) {
      trials.push_back(try_windows(locator, reading, coordinates,
                                   {clues.inputs[kImages], swap ? swapped : given}, clues.context));
      if (swap) trials.back().candidate.remark = "with x and y swapped in the offsets";
    }
  }
  // Cells that one reading finds in the image are not noise, whatever another would like.
  Index most_copied = 0;
  for (const Trial& trial : trials)
    most_copied = std::max(most_copied, trial.misfits == 0 ? trial.copied : 0);
  std::erase_if(trials, [&](const Trial& trial) { return trial.needs_noise && trial.copied < most_copied; });
  // Those that fit, or else the nearest.
  std::ranges::stable_sort(trials, {}, &Trial::misfits);
  for (std::size_t i = 0;
       i < trials.size() && (i == 0 || trials[i].misfits == 0) && trials[i].misfits < kMaxIndex; ++i)
    candidates.push_back(trials[i].candidate);
}

void add_by_search(const Clues& clues, const Interpretation& reading, const GlimpseLocator& locator,
                   std::vector<Candidate>& candidates) {
  constexpr std::size_t kMostListed = 4;
  const std::vector<Coordinates> allowed = coordinates_allowed(clues);
  // One window over a whole image is a copy, and no glimpse worth naming.
  const bool whole_images = reading.geometry.glimpses.height == reading.geometry.in.height &&
                            reading.geometry.glimpses.width == reading.geometry.in.width;
  const auto windows = allowed.empty() ? std::nullopt : locator.find_windows();
  if (!windows || (whole_images && std::ranges::all_of(*windows, [&](const Window& window) {
                     return window.is_inside(reading.geometry.in);
                   })))
    return;
  GlimpseGeometry geometry = reading.geometry;
  // The last of the TensorFlow modes takes plain rows and columns.
  geometry.coordinates =
      allowed[allowed.size() > 1 && allowed.back().convention == Convention::ram ? allowed.size() - 2
                                                                                 : allowed.size() - 1];
  std::vector<float> pairs;
  Lines corners;
  for (const Window& window : *windows) {
    const Offset offset = offset_for_window(
        geometry, window, {static_cast<float>(window.rows.start), static_cast<float>(window.columns.start)});
    pairs.insert(pairs.end(), {geometry.coordinates.y_slot() == 0 ? offset.y : offset.x,
                               geometry.coordinates.y_slot() == 0 ? offset.x : offset.y});
    if (corners.size() < kMostListed)
      corners.push_back(fmt::format("({}, {})", window.rows.start, window.columns.start));
  }
  const Index count = std::ssize(*windows);
  const Dims dims = clues.observed.rank() == 5 || (geometry.in.images > 1 && geometry.per_image > 1)
                        ? Dims{geometry.in.images, geometry.per_image, 2}
                        : Dims{count, 2};
  Candidate candidate = try_windows(locator, reading, geometry.coordinates,
                                    {clues.inputs[kImages], Tensor::from(dims, pairs)}, clues.context)
                            .candidate;
  candidate.remark = fmt::format("from windows whose first row and column are {}{}", join(corners, ", "),
                                 windows->size() > kMostListed ? " and more" : "");
  candidates.push_back(candidate);
}

std::vector<Candidate> glimpse_candidates(const Clues& clues) {
  std::vector<Candidate> candidates;
  for (const Interpretation& reading : readings_of(clues)) {
    const GlimpseLocator locator(clues.inputs[kImages], clues.observed, reading.geometry, clues.context);
    (clues.inputs[kOffsets] ? add_by_offsets : add_by_search)(clues, reading, locator, candidates);
  }
  return candidates;
}

std::vector<Candidate> retina_candidates(const Clues& clues) {
  const Tensor& offsets = clues.inputs[kOffsets];
  std::vector<Candidate> candidates;
  for (const Interpretation& reading :
       offsets.size() > 1 ? readings_of(clues) : std::vector<Interpretation>()) {
    const Index scales = reading.geometry.glimpses.images / (offsets.size() / 2);
    for (const Coordinates coordinates :
         scales > 1 ? coordinates_allowed(clues) : std::vector<Coordinates>()) {
      Arguments arguments = reading.arguments;
      arguments.merge(coordinate_arguments(coordinates));
      arguments.insert({{"scales", std::to_string(scales)}, {"noise", "zero"}});
      if (coordinates.convention != Convention::tf2) candidates.push_back({arguments});
    }
  }
  return candidates;
}

std::string glimpse_summary(const Call& call) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  Arguments arguments = call.arguments();
  return fmt::format("{} of {}×{} on {} under {}, with offsets {} and {}, and {} fill", call.op->name,
                     geometry.glimpses.height, geometry.glimpses.width, arguments["layout"],
                     arguments["convention"], geometry.coordinates.normalized ? "normalized" : "in pixels",
                     geometry.coordinates.centered ? "centered" : "not centered", arguments["noise"]);
}

Tensor with_observed_fill(const Call& call, const Tensor& result, const Tensor& observed) {
  const GlimpseGeometry geometry = glimpse_geometry(call);
  if (geometry.noise == Noise::zero) return result;
  const GlimpseLocator locator(call.inputs[kImages], observed, geometry, {});
  const std::vector<Window> windows = all_windows(geometry, call.inputs[kOffsets], {});
  for (Index glimpse = 0; glimpse < std::ssize(windows); ++glimpse) {
    const Overlay overlay = locator.overlay(glimpse, windows[glimpse]);
    if (!overlay.copies_agree || !overlay.fill_is_in_range) return result;
  }
  // Every copied cell has just been found equal, and the rest are the noise.
  return observed;
}

}  // namespace

Identification identify_glimpse() {
  return {.candidates = glimpse_candidates,
          .summary = glimpse_summary,
          .telling_input = kTellingOffsets,
          .with_observed_noise = with_observed_fill};
}

Identification identify_retina() {
  return {.candidates = retina_candidates, .summary = glimpse_summary, .telling_input = kTellingOffsets};
}

}  // namespace fovea
