#include "app/cli/shared.h"
#include "core/io/batch.h"

namespace fovea::cli {

Command convert_command() {
  return {.name = "convert",
          .summary = "Rewrite a tensor in another format, or join several files into a batch.",
          .words = "TENSOR...",
          .least_words = 1,
          .most_words = std::numeric_limits<int>::max(),
          .flags = output_flags(),
          .run = [](const Invocation& invocation) {
            const SaveOptions options = save_options(invocation);
            const Lines& words = invocation.words;
            save_tensor(words.size() == 1 ? tensor_from_argument(words[0], invocation.context)
                                          : load_batch(words, invocation.context),
                        invocation.flags.at("output"), options, invocation.context);
            return kSuccess;
          }};
}

}  // namespace fovea::cli
