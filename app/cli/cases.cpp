#include "app/cli/shared.h"
#include "core/base/error.h"
#include "core/ops/registry.h"
#include "core/suites/revealing_cases.h"

namespace fovea::cli {

Command cases_command() {
  return {
      .name = "cases",
      .summary = "Write revealing inputs and expected outputs, for testing your own kernel.",
      .words = "OP",
      .least_words = 1,
      .most_words = 1,
      .flags = {{"output", "DIR", "The folder for suite.json and its .npy files.", true}},
      .reads_tensors = false,
      .run = [](const Invocation& invocation) {
        const std::filesystem::path folder = invocation.flags.at("output");
        const std::vector<Recording> cases =
            revealing_cases(op_named(invocation.words[0]), invocation.context);
        write_suite(folder, cases, invocation.context);
        print_lines({fmt::format("Wrote {} cases. Save your result for each as THEIR_DIR/NAME.npy, then run:",
                                 cases.size()),
                     fmt::format("  fovea test {} --outputs=THEIR_DIR",
                                 shell_quote((folder / "suite.json").string()))});
        return kSuccess;
      }};
}

}  // namespace fovea::cli
