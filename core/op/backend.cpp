#include "core/op/backend.h"

#include <chrono>
#include <cstring>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/op/run.h"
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

Backend::Stopwatch by_the_clock(const std::function<void()>& work) {
  return [work] {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
}

}  // namespace

void Backend::run_in_lent_memory(const Call& /*call*/, const LentMemory& /*lent*/,
                                 const Context& /*context*/) const {
  refuse("backend", "{} has no device of its own", name());
}

Backend::Stopwatch Backend::stopwatch(const Call& call, const Context& context) const {
  return by_the_clock(
      [call, uncached = Context{.backend = this, .threads = context.threads}] { run(call, uncached); });
}

Backend::Stopwatch Backend::copy_stopwatch(Index bytes, const Context& context) const {
  const std::shared_ptr<std::byte> from = allocate(bytes);
  // Pages that were never written all share one frame, which would flatter the copy.
  std::memset(from.get(), 1, bytes);
  return by_the_clock([=, to = allocate(bytes)] {
    context.for_chunks(bytes, Index{1} << 20, [&](Range chunk) {
      std::memcpy(to.get() + chunk.start, from.get() + chunk.start, chunk.size());
    });
  });
}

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
