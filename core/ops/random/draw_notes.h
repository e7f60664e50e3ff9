#pragma once

#include <fmt/format.h>

#include "core/base/text.h"

namespace fovea {

/// Adds a line to an explanation, if one is being written. The same code draws and explains.
template <class... Args>
void note(Lines* notes, fmt::format_string<const Args&...> format, const Args&... args) {
  if (notes) [[unlikely]]
    notes->push_back(fmt::format(format, args...));
}

}  // namespace fovea
