#include "tests/gpu/kernel_checks.h"

namespace fovea::test {

class DeviceKernelsTest : public KernelChecks {
  Q_OBJECT

 private slots:
  void initTestCase() {
    const std::string reason = cuda_backend().unavailable_reason();
    if (!reason.empty()) QSKIP(("needs a GPU: " + reason).c_str());
  }
};

FOVEA_TEST(DeviceKernelsTest)

}  // namespace fovea::test

#include "kernels_test.moc"
