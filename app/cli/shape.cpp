#include "app/cli/shared.h"
#include "core/op/run.h"

namespace fovea::cli {

Command shape_command() {
  return {.name = "shape",
          .summary = "Infer an op's output shape from shapes such as '?,28,28,1' or '*'.",
          .op_inputs = OpInputs::shapes,
          .takes_chains = true,
          .flags = {json_flag()},
          .reads_tensors = false,
          .run = [](const Invocation& invocation) {
            const Shape shape = infer_chain(invocation.chain).output.shape;
            if (!invocation.has("json")) {
              print_lines({shape.text()});
              return kSuccess;
            }
            Json dims = shape.has_rank() ? Json::array() : Json();
            for (const Index dim : shape.dims()) dims.push_back(dim == kUnknown ? Json() : Json(dim));
            print_json({{"shape", shape.text()}, {"dims", dims}});
            return kSuccess;
          }};
}

}  // namespace fovea::cli
