#include "app/cli/command.h"
#include "core/base/error.h"

namespace fovea::cli {

void add_program_formats() {}

Command render_command() {
  return {.name = "render",
          .summary = "Draw a workspace's figure or animation.",
          .words = "WORKSPACE",
          .most_words = 1,
          .flags = output_flags(),
          .run = [](const Invocation&) -> int { fail("this build draws no figures (FOVEA_GUI=OFF)"); }};
}

Command window_command() {
  return {.summary = "See and test what tensor ops really do.",
          .words = "[FILE...]",
          .most_words = 1024,
          .run = [](const Invocation&) -> int {
            fail("this build has no window (FOVEA_GUI=OFF); fovea --help lists the commands");
          }};
}

}  // namespace fovea::cli
