#pragma once

#include "app/common/report.h"
#include "core/engine/engine.h"

namespace fovea {

Report explanation_report(const std::vector<StepResult>& links, const Dims& at, const Context& context);

}  // namespace fovea
