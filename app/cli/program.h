#pragma once

#include "core/base/text.h"

namespace fovea::cli {

/// Runs the command that the words after `fovea` name, and gives its exit status. Throws Error and Cancelled.
int run_program(Lines words);

}  // namespace fovea::cli
