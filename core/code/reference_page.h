#pragma once

#include <string>

#include "core/op/op.h"

namespace fovea {

/// "tf1", "required", or a note such as "uniform; zero under ram".
std::string default_text(const Op& op, const Param& param);

/// The op's page in `docs/ops/`, as Markdown.
std::string reference_page(const Op& op);

}  // namespace fovea
