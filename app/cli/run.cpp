#include "core/op/run.h"

#include "app/cli/shared.h"

namespace fovea::cli {

Command run_command() {
  return {.name = "run",
          .summary = "Compute an op, or a chain of ops, and write the result.",
          .op_inputs = OpInputs::tensors,
          .takes_chains = true,
          .flags = output_flags() + std::vector{backend_flag()},
          .run = [](const Invocation& invocation) {
            const SaveOptions options = save_options(invocation);
            save_tensor(run_chain(load_chain(invocation.chain, invocation.context), invocation.context),
                        invocation.flags.at("output"), options, invocation.context);
            return kSuccess;
          }};
}

}  // namespace fovea::cli
