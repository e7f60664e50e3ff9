#pragma once

#include <string>

#include "core/engine/workspace.h"

namespace fovea {

enum class Language { command, cpp, tensorflow, pytorch, library };

inline constexpr std::array kAllLanguages = {Language::command, Language::cpp, Language::tensorflow,
                                             Language::pytorch, Language::library};

std::string name_of(Language language);
/// From the word that a command or a script gives for it. A refusal names `culprit`.
Language parse_language(std::string_view word, const std::string& culprit);

/// Code that computes a step and those that it needs. Values that no file holds and that are too many to
/// write out are read from a file that the code asks the user to export. Where a framework lacks the op, a
/// comment says so.
std::string snippet(const Workspace& workspace, NodeId step, Language language);

}  // namespace fovea
