#pragma once

// The library's plain interface: tensors, files and one function an op. Bad input throws fovea::Error.
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/tensor_file.h"
#include "core/io/tensor_writer.h"
#include "core/op/backend.h"
#include "core/ops/glimpse/glimpse.h"
#include "core/ops/lrn/lrn.h"
#include "core/ops/pointwise/pointwise.h"
#include "core/ops/random/random.h"
#include "core/ops/resample/resample.h"
#include "core/ops/softmax/softmax.h"
#include "core/tensor/pattern.h"
#include "core/tensor/tensor.h"
