#pragma once

#include "app/common/report.h"
#include "core/identify/dumps.h"

namespace fovea {

/// With an `input`, it also finds how each was made from that.
Report diff_report(const Tensor& a, const Tensor& b, const Agreement& agreement, const Tensor& input,
                   const Context& context);

void add_dumps(Report& report, const DumpComparison& dumps);

/// Nothing unless both words are folders, or one is a file of several tensors and the other has names too.
std::optional<std::array<Dump, 2>> dumps_of(const Lines& words, const Context& context);

}  // namespace fovea
