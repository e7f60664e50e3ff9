#pragma once

#include "core/offers/python_code.h"

namespace fovea {

/// For `resize` and for its gradient.
PythonOffer resize_python();

}  // namespace fovea
