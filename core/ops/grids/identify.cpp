#include "core/ops/grids/identify.h"

#include "core/tensor/values.h"

namespace fovea {
namespace {

Tensor with_x_and_y_swapped(const Tensor& grid) {
  std::vector<double> values = read_operands(grid, {0, grid.size()});
  for (std::size_t i = 0; i + 1 < values.size(); i += 2) std::swap(values[i], values[i + 1]);
  return cast(Tensor::from(grid.dims(), values), calculated_type(grid.dtype()));
}

std::vector<Candidate> sampling_candidates(bool has_theta, const Clues& clues) {
  // More than this would not fit into a printed command.
  constexpr Index kMostSwapped = 2048;
  if (!clues.inputs[1]) return {};
  std::vector<Candidate> all = patch_readings(clues);
  for (std::size_t i = 0, count = has_theta ? 0 : all.size(); i < count; ++i) {
    all[i].arguments.erase("size");
    if (clues.inputs[1].size() <= kMostSwapped)
      all.push_back({all[i].arguments,
                     {clues.inputs[0], with_x_and_y_swapped(clues.inputs[1])},
                     "with x and y swapped in the grid"});
  }
  all = with_each(all, "method", {"linear", "nearest", "cubic"});
  return with_each(with_each(all, "padding", {"zeros", "border", "reflection"}), "align_corners",
                   {"false", "true"});
}

}  // namespace

Identification identify_sampling(bool has_theta) {
  return {std::bind_front(sampling_candidates, has_theta),
          [](const Call& call) {
            Arguments arguments = call.arguments();
            return fmt::format("{} on {}, {}, with {} padding and {}align_corners", call.op->name,
                               arguments["layout"], arguments["method"], arguments["padding"],
                               arguments["align_corners"] == "true" ? "" : "without ");
          },
          "samples between the pixels and well past each edge, on an image whose values all differ"};
}

}  // namespace fovea
