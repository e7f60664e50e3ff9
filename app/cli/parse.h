#pragma once

#include <optional>

#include "app/cli/command.h"

namespace fovea::cli {

/// Parses the words after the command's name. Gives nothing if help was asked for, and prints it.
std::optional<Invocation> parse(const Command& command, const Lines& words, const std::string& footer);

}  // namespace fovea::cli
