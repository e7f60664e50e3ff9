#pragma once

#include "core/offers/python_code.h"
#include "core/op/op.h"

namespace fovea {

Op describe_slice();
Op describe_reshape();
Op describe_transpose();
Op describe_pad();
Op describe_cast();
Op describe_normalize();

/// With the one input `input`, and the same code in each dialect but for what `code` makes of it.
Op glue_op(const char* name, const char* summary,
           const std::function<PythonCode(const Signature&, Dialect)>& code);

/// The image axes of an output that has them where its input does.
ImageAxes axes_kept_from(const Spec& input);

}  // namespace fovea
