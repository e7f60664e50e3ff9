#pragma once

#include "core/op/op.h"

namespace fovea {

/// Where each element goes under an op that offers its `source_index`.
struct ElementMap {
  Tensor input;         ///< Each input element's flat position.
  Tensor output;        ///< The flat position that each output element reads.
  Tensor input_marks;   ///< Dropped and repeated elements, as Marks.
  Tensor output_marks;  ///< Spilled reads, and reads of repeated elements.
  Index dropped = 0;
  Index repeated = 0;
  Index spilled = 0;
};

ElementMap map_elements(const Signature& signature, const Context& context);

}  // namespace fovea
