#pragma once

#include "core/io/streams.h"

namespace fovea {

/// `out-007.png` for `out.png`, with as many digits as `count` needs and at least three.
std::filesystem::path numbered_path(const std::filesystem::path& path, Index number, Index count);

/// Writes `count` files in order, none of which takes its name until all are complete. Unless it `replaces`,
/// it refuses when one of the names is taken. It always refuses to leave part of an earlier series behind.
void write_numbered(const std::filesystem::path& path, Index count, bool replaces, const Context& context,
                    const std::function<void(Index number, AtomicFile&)>& write);

}  // namespace fovea
