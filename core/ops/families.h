#pragma once

// The families of ops, in the order of the menus. The build reads this list, and takes each family's ops from
// its function NAME_ops().
// clang-format off
#include "core/ops/glimpse/glimpse.h"
#include "core/ops/boxes/boxes.h"
#include "core/ops/grids/grids.h"
#include "core/ops/attention/attention_map.h"
#include "core/ops/resize/resize.h"
#include "core/ops/glue/glue.h"
#include "core/ops/resample/resample.h"
#include "core/ops/random/random.h"
#include "core/ops/lrn/lrn.h"
#include "core/ops/softmax/softmax.h"
#include "core/ops/pointwise/pointwise.h"
// clang-format on
