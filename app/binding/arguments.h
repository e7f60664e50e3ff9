#pragma once

#include "app/binding/values.h"
#include "core/base/context.h"
#include "core/op/op.h"

namespace fovea::binding {

/// Python's values as the text that the op's parameters take. None leaves a parameter at its default.
Arguments arguments_of(const Op& op, const py::dict& keywords);

/// `backend` and `threads` come among the parameters.
Context take_context(Arguments& arguments);

}  // namespace fovea::binding
