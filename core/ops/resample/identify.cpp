#include <fmt/core.h>

#include "core/base/error.h"
#include "core/op/op.h"
#include "core/ops/resample/descriptors.h"
#include "core/ops/resample/periodic_shapes.h"
#include "core/ops/resample/resample.h"
#include "core/tensor/difference.h"
#include "core/tensor/layout.h"

namespace fovea {
namespace {

constexpr const char* kTellingShuffleInput =
    "an input whose values all differ, with blocks of at least 2 and at least two channels in its spatial "
    "form";

// The requests that would turn `from` into `to`, one for each axis that shrinks.
std::vector<Dims> requests_between(const Dims& from, const Dims& to) {
  std::vector<Dims> requests;
  for (std::size_t axis = 0; from.size() == to.size() && axis < to.size(); ++axis) {
    if (to[axis] < from[axis]) requests.emplace_back(to)[axis] = kFree;
  }
  return requests;
}

Lines note_inverse_resample(const Clues& clues) {
  const Tensor& input = clues.inputs[0];
  for (const Dims& request : requests_between(clues.observed.dims(), input.dims())) {
    try {
      const Tensor back = periodic_resample(clues.observed, {request}, clues.context);
      if (back.dims() != input.dims() || input.size() != clues.observed.size() ||
          compare(back, input, {}, clues.context).mismatches > 0)
        continue;
      return {
          fmt::format("It is the input folded in periodic order: periodic_resample with shape [{}] turns it "
                      "back into the input.",
                      request_text(request))};
    } catch (const Error&) {
      // This shape does not fit.
    }
  }
  return {};
}

}  // namespace

Identification identify_periodic() {
  return {.candidates =
              [](const Clues& clues) {
                std::vector<Candidate> candidates;
                for (const Dims& request : requests_between(clues.inputs[0].dims(), clues.observed.dims()))
                  candidates.push_back({{{"shape", request_text(request)}}});
                return candidates;
              },
          .summary =
              [](const Call& call) {
                return fmt::format(
                    "periodic_resample to shape [{}], whose blocks are transposed compared with dcr",
                    request_text(call.options<ResampleOptions>().shape));
              },
          .telling_input = kTellingShuffleInput,
          .notes = note_inverse_resample};
}

Identification identify_shuffle() {
  return {.candidates =
              [](const Clues& clues) {
                // A block size is the ratio between an extent of the input and one of the output.
                Dims sizes;
                for (const Index a : clues.inputs[0].dims()) {
                  for (const Index b : clues.observed.dims()) {
                    if (a != b && a > 0 && b > 0 && std::max(a, b) % std::min(a, b) == 0)
                      sizes.push_back(std::max(a, b) / std::min(a, b));
                  }
                }
                std::vector<Candidate> candidates;
                for (const Layout layout : possible_layouts(clues.inputs[0].spec())) {
                  for (const Index size : sizes) {
                    for (const char* order : {"dcr", "crd"})
                      candidates.push_back({{{"block_size", std::to_string(size)},
                                             {"order", order},
                                             {"layout", name_of(layout)}}});
                  }
                }
                return candidates;
              },
          .summary =
              [](const Call& call) {
                const auto& options = call.options<ShuffleOptions>();
                return fmt::format(
                    "{} with blocks of {} on {}, in the {}", call.op->name, options.block_size,
                    name_of(options.layout.value()),
                    options.order == Order::dcr ? "dcr order of TensorFlow" : "crd order of PyTorch");
              },
          .telling_input = kTellingShuffleInput};
}

}  // namespace fovea
