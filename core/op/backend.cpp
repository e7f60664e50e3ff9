#include "core/op/backend.h"

#include "core/base/error.h"
#include "core/op/op.h"
#include "core/simd/instruction_set.h"

namespace fovea {
namespace {

class HostBackend final : public Backend {
 public:
  HostBackend(std::string name, Kernel Op::*kernel) : name_(std::move(name)), kernel_(kernel) {}

  std::string name() const override { return name_; }

  std::string description(const Context& context) const override {
    const int threads = context.thread_count();
    return fmt::format("{} · {} thread{}", kernel_ == &Op::cpu ? simd::instruction_set() : "float64", threads,
                       threads == 1 ? "" : "s");
  }

  Tensor compute(const Call& call, TensorBuilder& out, const Context& context) const override {
    (call.op->*kernel_)(call, out, context);
    return out.finish();
  }

 private:
  std::string name_;
  Kernel Op::*kernel_;
};

}  // namespace

const Backend& reference_backend() {
  static const HostBackend kBackend("reference", &Op::reference);
  return kBackend;
}

const Backend& cpu_backend() {
  static const HostBackend kBackend("cpu", &Op::cpu);
  return kBackend;
}

void require_available(const Backend& backend) {
  const std::string reason = backend.unavailable_reason();
  if (!reason.empty()) refuse("backend", "{} cannot run: {}", backend.name(), reason);
}

const Backend& backend_of(const Context& context) {
  return context.backend ? *context.backend : cpu_backend();
}

}  // namespace fovea
