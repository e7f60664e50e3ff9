#pragma once

#include "core/tensor/strided_copy.h"

namespace fovea {

/// `copy_strided` for PyTorch's pixel shuffle with many channels last, in either direction: on one side the
/// pixels of a block are woven into each other, channel by channel. No axis may be empty. False for any other
/// copy.
bool copy_if_woven(const std::vector<CopyAxis>& axes, Index bytes, const std::byte* from, std::byte* to,
                   const Context& context);

}  // namespace fovea
