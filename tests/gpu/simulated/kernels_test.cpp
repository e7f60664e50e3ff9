#include "tests/gpu/kernel_checks.h"
#include "tests/gpu/simulator/simulator.h"

namespace fovea::test {

class SimulatedKernelsTest : public KernelChecks {
  Q_OBJECT

 private slots:
  void cleanup() { gpu::sim::settings() = {}; }

  void kernels_for_huge_tensors_agree_with_reference_data() { add_op_rows(); }
  void kernels_for_huge_tensors_agree_with_reference() {
    gpu::sim::settings().most_narrow_offset = 0;
    FOVEA_PROPERTY(20, [&op = op_of_row()] { RC_ASSERT(fault_of(any_call(op)) == ""); });
  }
};

FOVEA_TEST(SimulatedKernelsTest)

}  // namespace fovea::test

#include "kernels_test.moc"
