#include "app/cli/command.h"
#include "core/base/error.h"

namespace fovea::cli {

void add_program_formats() {}

Command window_command() {
  return {.summary = "See and test what tensor ops really do.",
          .words = "[FILE...]",
          .most_words = 1024,
          .run = [](const Invocation&) -> int {
            fail("this build has no window (FOVEA_GUI=OFF); fovea --help lists the commands");
          }};
}

}  // namespace fovea::cli
