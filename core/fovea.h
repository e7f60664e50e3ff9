#pragma once

// The library's plain interface: tensors, files and one function an op. Bad input throws fovea::Error.
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/tensor_file.h"
#include "core/io/tensor_writer.h"
#include "core/op/backend.h"
#include "core/ops/families.h"
#include "core/tensor/pattern.h"
#include "core/tensor/tensor.h"
