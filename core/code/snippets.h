#pragma once

#include <string>

#include "core/engine/workspace.h"

namespace fovea {

enum class Language { command, cpp, tensorflow, pytorch, library };

inline constexpr std::array kAllLanguages = {Language::command, Language::cpp, Language::tensorflow,
                                             Language::pytorch, Language::library};

std::string name_of(Language language);

/// Code that computes a step and those that it needs. Values that no file holds and that are too many to
/// write out are read from a file that the code asks the user to export. Where a framework lacks the op, a
/// comment says so.
std::string snippet(const Workspace& workspace, NodeId step, Language language);

}  // namespace fovea
