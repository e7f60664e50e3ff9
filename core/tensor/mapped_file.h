#pragma once

#include <cstdio>

#include "core/tensor/tensor.h"

// Large arrays are mapped rather than read, so that the window opens them at once and reads only what it
// shows. Another program can then rewrite or truncate the file. Pages that are gone read as zeros instead of
// ending the process, and `require_intact` tells whether the values can still be trusted.
namespace fovea {

/// A null tensor if the system cannot map the file.
Tensor map_array(std::FILE* file, Index offset, const Spec& spec);

/// Refuses, naming `culprit`, a tensor whose mapped file has changed.
void require_intact(const Tensor& tensor, std::string_view culprit);

}  // namespace fovea
