#include "tests/gpu/kernel_checks.h"

namespace fovea::test {

class SimulatedKernelsTest : public KernelChecks {
  Q_OBJECT
};

FOVEA_TEST(SimulatedKernelsTest)

}  // namespace fovea::test

#include "kernels_test.moc"
