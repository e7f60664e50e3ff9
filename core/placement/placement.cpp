#include "core/placement/placement.h"

#include <algorithm>

#include "core/op/run.h"
#include "core/placement/locations.h"

namespace fovea {
namespace {

// A table's header says which column is which, whatever order the convention has.
void read_table_of_places(const Op& op, const Arguments& arguments, Specs& specs,
                          std::vector<Tensor>& inputs) {
  Tensor& places = inputs[places_input(op)];
  const std::optional<Spec>& data = specs[op.main_input()];
  if (!places || !places.spec().table || !data) return;
  places = read_places(in_batch_order(places, {}, *data), {}, placing_on(op, arguments, *data));
  specs[places_input(op)] = places.spec();
}

}  // namespace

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
  placing.patches.images = places.has_rank() ? element_count(places.dims()) / placing.width() : 1;
  placing.has_image_axis = places.has_rank() && places.rank() == std::ssize(offer.place_dims) + 2;
  placing.per_image = placing.has_image_axis ? places[1] : 1;
  return placing;
}

Placing placing_on(const Op& op, const Arguments& arguments, const Spec& data) {
  return placing_of(infer_on(op, data, arguments));
}

}  // namespace fovea
