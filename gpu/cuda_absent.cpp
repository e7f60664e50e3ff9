#include "core/base/error.h"
#include "gpu/cuda_backend.h"

namespace fovea {
namespace {

class AbsentBackend final : public Backend {
 public:
  std::string name() const override { return "cuda"; }
  std::string description(const Context& /*context*/) const override { return unavailable_reason(); }
  std::string unavailable_reason() const override {
    return "this build has no CUDA kernels: " FOVEA_NO_CUDA_REASON;
  }
  Tensor compute(const Call& /*call*/, TensorBuilder& /*out*/, const Context& /*context*/) const override {
    refuse("backend", "{}", unavailable_reason());
  }
};

}  // namespace

const Backend& cuda_backend() {
  static const AbsentBackend kBackend;
  return kBackend;
}

}  // namespace fovea
