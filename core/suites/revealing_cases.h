#pragma once

#include <vector>

#include "core/suites/suite_writer.h"

namespace fovea {

/// Cases that show the usual faults of a kernel: awkward lengths, each option in turn, edges, extreme and
/// non-finite values, and other element types. The results are those of `reference`.
std::vector<Recording> revealing_cases(const Op& op, const Context& context = {});

}  // namespace fovea
