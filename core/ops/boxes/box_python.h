#pragma once

#include "core/offers/python_code.h"

namespace fovea {

/// For both ops and their gradients.
PythonCode boxes_python(const Signature& signature, Framework framework);

}  // namespace fovea
