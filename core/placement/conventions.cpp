#include "core/placement/conventions.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/op/run.h"
#include "core/placement/places.h"

namespace fovea {
namespace {

// A detector's unlikely boxes are often nonsense, so only the others are judged.
std::vector<Footprint> likeliest_footprints(Placing placing, const Tensor& places, Index image) {
  constexpr std::size_t kMostJudged = 100;
  const BoxNotes* notes = places.spec().boxes.get();
  const double least = notes && !notes->scores.empty() ? std::ranges::max(notes->scores) / 2 : 0;
  placing.follow(places);
  std::vector<Footprint> footprints;
  for (Index i = placing.places_of(image).start;
       i < placing.places_of(image).stop && footprints.size() < kMostJudged; ++i) {
    if (placing.image_of(i) == image && !(least > 0 && notes->scores[i] < least))
      footprints.push_back(placing.footprint(place_at(places, placing, i), 0));
  }
  return footprints;
}

// Nothing unless they are the right way round, mostly inside, and more than specks.
std::optional<double> plausibility_of(const std::vector<Footprint>& footprints, const ImageGeometry& image) {
  double inside = 0;
  double largest = 0;
  double reach = 0;
  for (const Footprint& footprint : footprints) {
    if (!footprint.is_finite() || !footprint.is_upright()) continue;
    const auto share = [&](Point of) {
      return std::max(of.x / static_cast<double>(image.width), of.y / static_cast<double>(image.height));
    };
    inside += share_inside(footprint, image) / static_cast<double>(footprints.size());
    largest = std::max(largest, std::max(footprint.width(), footprint.height()) < 1.5
                                    ? 0
                                    : share(footprint.across() + footprint.down()));
    reach = std::max(reach, std::min(1.0, share(footprint.corners[2])));
  }
  return inside >= 0.5 && largest > 0.004 ? std::optional(2 * inside + 0.15 * reach) : std::nullopt;
}

}  // namespace

std::vector<PlausibleConvention> plausible_conventions(const Op& op, const Arguments& arguments,
                                                       const Spec& data, const Tensor& stored,
                                                       const Reading& reading, Index image,
                                                       const Arguments& fixed) {
  const Lines hints = stored.spec().boxes ? stored.spec().boxes->hints : Lines();
  std::multimap<double, PlausibleConvention, std::greater<>> ranked;
  for (const PlaceConvention& convention : op.offer<Placement>()->conventions) {
    Arguments all = arguments;
    double favour = convention.favour;
    for (const auto& [name, text] : convention.arguments) {
      all[name] = text;
      favour += fixed.contains(name) && fixed.at(name) != text
                    ? NAN
                    : 0.3 * static_cast<double>(std::ranges::count(hints, text));
    }
    try {
      const Placing placing = placing_on(op, all, data);
      const Tensor places = read_places(in_batch_order(stored, reading, data, placing), reading, placing);
      Specs specs(op.inputs.size(), Spec());
      specs[op.main_input()] = data;
      specs[places_input(op)] = places.spec();
      const std::vector<Footprint> footprints =
          likeliest_footprints(placing_of(infer(op, specs, all)), places, image);
      if (const std::optional<double> fit = plausibility_of(footprints, placing.in);
          fit && !std::isnan(favour))
        ranked.insert({*fit + favour, {convention.arguments, footprints}});
    } catch (const Error&) {
      // The places cannot be meant so.
    }
  }
  const auto are_alike = [](const Footprint& a, const Footprint& b) {
    return std::ranges::equal(a.corners, b.corners,
                              [](Point p, Point q) { return std::hypot(p.x - q.x, p.y - q.y) < 0.05; });
  };
  std::vector<PlausibleConvention> distinct;
  for (const auto& entry : ranked) {
    if (std::ranges::none_of(distinct, [&](const auto& kept) {
          return std::ranges::equal(kept.footprints, entry.second.footprints, are_alike);
        }))
      distinct.push_back(entry.second);
  }
  return distinct;
}

}  // namespace fovea
