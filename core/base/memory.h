#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "core/base/basics.h"

namespace fovea {

/// The largest single tensor or work area, in bytes. It starts as half of RAM.
Index memory_limit();
void set_memory_limit(Index bytes);

/// Refuses, naming `culprit`, when `what` would pass the limit. A double, so that callers cannot overflow.
void require_memory(double bytes, std::string_view culprit, std::string_view what);

/// Uninitialised memory, aligned for any vector. Large blocks are reused, since fresh pages cost more than
/// most ops do. Throws std::bad_alloc.
std::shared_ptr<std::byte> allocate(std::size_t bytes);

}  // namespace fovea
