#include "app/cli/shared.h"

namespace fovea::cli {

Command convert_command() {
  return {.name = "convert",
          .summary = "Rewrite a tensor as .npy or as an image.",
          .words = "TENSOR",
          .least_words = 1,
          .most_words = 1,
          .flags = {output_flag(), range_flag()},
          .run = [](const Invocation& invocation) {
            const SaveOptions options = save_options(invocation);
            save_tensor(tensor_from_argument(invocation.words[0], invocation.context),
                        invocation.flags.at("output"), options, invocation.context);
            return kSuccess;
          }};
}

}  // namespace fovea::cli
