#include "tests/gpu/kernel_checks.h"

namespace fovea::test {

class DeviceKernelsTest : public KernelChecks {
  Q_OBJECT

 private slots:
  void initTestCase() {
    const std::string reason = cuda_backend().unavailable_reason();
    if (!reason.empty()) QSKIP(("needs a GPU: " + reason).c_str());
  }

  // These are too large for the simulated grid, which takes the same ways sooner.
  void large_tensors_move_in_tiles_and_through_pinned_memory() {
    for (const DType dtype : {DType::uint8, DType::float16, DType::float32, DType::float64}) {
      const Tensor images = shades_of({7, 402, 333, 9}, dtype);
      for (const char* axes : {"0,3,1,2", "3,2,1,0", "0,2,1,3"})
        QCOMPARE(fault_of("transpose", {images}, {{"axes", axes}}), "");
      QCOMPARE(fault_of("space_to_depth", {images}, {{"block_size", "3"}, {"order", "crd"}}), "");
    }
  }
};

FOVEA_TEST(DeviceKernelsTest)

}  // namespace fovea::test

#include "kernels_test.moc"
