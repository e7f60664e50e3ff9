#pragma once

#include "core/identify/jury.h"

namespace fovea {

/// Puts the op's own candidates before the jury.
void try_op(Jury& jury, const Op& op, const Clues& clues);

/// The same with the observed tensor's axes in other orders, for an op that reads its candidates off them.
void try_op_on_other_orders(Jury& jury, const Op& op, Clues clues);

}  // namespace fovea
