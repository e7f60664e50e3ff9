#pragma once

#include <rapidcheck.h>

#include "core/op/run.h"
#include "tests/support/testing.h"

/// Checks a RapidCheck property with a fixed seed. RC_PARAMS="seed=7 max_success=5000" tries others.
#define FOVEA_PROPERTY(trials, ...)                                        \
  do {                                                                     \
    const std::string failure = fovea::test::falsify(trials, __VA_ARGS__); \
    QVERIFY2(failure.empty(), failure.c_str());                            \
  } while (false)

// All of these draw from RapidCheck, so they work only inside a property.
namespace fovea::test {

/// A description of a counterexample; empty when there is none.
std::string falsify(int trials, const std::function<void()>& property);

/// From `lo` to `hi`, both included.
Index any_between(Index lo, Index hi);

template <class Items>
auto any_of(const Items& items) {
  return items[any_between(0, std::ssize(items) - 1)];
}

/// Extents are 0, 1, primes, squares and one past a vector.
Dims any_dims(int least_rank, int most_rank, Index most_elements, bool may_be_empty = true);
Dims any_index(const Dims& dims);
Tensor any_tensor(const Dims& dims, DType dtype, double spread = 3);

struct CallLimits {
  bool may_be_empty = true;
  bool float64_only = false;
  Index most_elements = 3000;
};

/// A valid call with random shapes, types, values and parameters. It knows the op only by its descriptor.
Call any_call(const Op& op, CallLimits limits = {});

/// A data row for each op, with the column "op" holding its name.
void add_op_rows(const std::function<bool(const Op&)>& wanted = {});
const Op& op_of_row();

}  // namespace fovea::test
