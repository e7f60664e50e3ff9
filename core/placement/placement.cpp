#include "core/placement/placement.h"

#include <algorithm>

#include "core/op/run.h"
#include "core/placement/locations.h"
#include "core/tensor/values.h"

namespace fovea {
namespace {

// A table's header says which column is which, whatever order the convention has.
void read_table_of_places(const Op& op, const Arguments& arguments, Specs& specs,
                          std::vector<Tensor>& inputs) {
  Tensor& places = inputs[places_input(op)];
  const std::optional<Spec>& data = specs[op.main_input()];
  if (!places || !has_named_columns(places.spec()) || !data) return;
  const Placing placing = placing_on(op, arguments, *data);
  places = read_places(in_batch_order(places, {}, *data, placing), {}, placing);
  specs[places_input(op)] = places.spec();
}

void put_image_first(Placing& placing) {
  const auto without_image = [](Place place) {
    std::shift_left(place.begin(), place.end(), 1);
    return place;
  };
  placing.names_images = true;
  placing.columns.insert(placing.columns.begin(), "image");
  placing.place_dims = {placing.width()};
  placing.footprint = [=, own = placing.footprint](const Place& place, Index level) {
    return own(without_image(place), level);
  };
  placing.fitted = [=, own = placing.fitted](const Place& before, const Footprint& to) {
    Edit edit = own(without_image(before), to);
    std::shift_right(edit.place.begin(), edit.place.end(), 1);
    edit.place[0] = before[0];
    return edit;
  };
}

}  // namespace

void Placing::follow(const Tensor& places) {
  if (!names_images || !places) return;
  Dims images(count());
  for (Index i = 0; i < count(); ++i) {
    const double index = operand(places, i * width());
    images[i] = index >= 0 && index < static_cast<double>(in.images) ? static_cast<Index>(index) : 0;
  }
  owners = std::make_shared<Dims>(std::move(images));
}

Index Placing::image_of(Index place) const {
  if (in.images == 1) return 0;
  return names_images ? (owners ? (*owners)[place] : 0) : place / per_image;
}

Range Placing::places_of(Index image) const {
  if (in.images == 1 || (names_images && !owners)) return {0, count()};
  if (!names_images) return {image * per_image, (image + 1) * per_image};
  const Index first = std::ranges::find(*owners, image) - owners->begin();
  return {first, std::max(first, owners->rend() - std::find(owners->rbegin(), owners->rend(), image))};
}

Index Placing::column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name);
  return found == columns.end() ? -1 : found - columns.begin();
}

ImageGeometry Placing::stacked() const {
  ImageGeometry all = patches;
  all.images *= levels;
  return all;
}

void add_placement(Op& op, Placement placement) {
  op.offers.emplace_back(std::move(placement));
  op.read_inputs = read_table_of_places;
}

int places_input(const Op& op) {
  const auto* placement = op.offer<Placement>();
  return placement ? op.input_named(placement->input) : -1;
}

bool gives_patches(const Op& op) { return op.offer<Placement>() && op.forward.empty(); }

Placing placing_of(const Signature& signature) {
  const Placement& offer = *signature.op->offer<Placement>();
  Placing placing = offer.placing(signature);
  placing.input = offer.input;
  placing.place_dims = offer.place_dims;
  placing.handles = offer.handles;
  const Shape& places = signature.spec(places_input(*signature.op)).shape;
  if (placing.box_format && places.rank() == 2 && places[1] == placing.width() + 1) put_image_first(placing);
  placing.patches.images = places.has_rank() ? element_count(places.dims()) / placing.width() : 1;
  placing.has_image_axis = places.has_rank() && places.rank() == std::ssize(offer.place_dims) + 2;
  placing.per_image = placing.has_image_axis ? places[1] : 1;
  return placing;
}

Placing placing_of(const Call& call) {
  Placing placing = placing_of(static_cast<const Signature&>(call));
  placing.follow(call.inputs[places_input(*call.op)]);
  return placing;
}

Placing placing_on(const Op& op, const Arguments& arguments, const Spec& data) {
  return placing_of(infer_on(op, data, arguments));
}

}  // namespace fovea
