#pragma once

#include <string>

#include <map>
#include "core/base/context.h"
#include "core/op/call.h"
#include "core/op/param.h"

namespace fovea {

/// Memory on a backend's own device that another library owns, and has finished with. It is aligned to 16
/// bytes.
struct LentMemory {
  std::map<std::uint64_t, std::byte*> inputs;  ///< By the id of the tensor that stands for each in a call.
  std::byte* output = nullptr;
};

/// Computes calls that are already validated.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::string name() const = 0;
  /// What it runs on: "AVX-512 · 8 threads".
  virtual std::string description(const Context& context) const = 0;
  /// Why it cannot run on this machine; empty when it can.
  virtual std::string unavailable_reason() const { return {}; }
  /// The value that its own device has for a parameter, such as `card_threads`.
  virtual std::optional<NamedValue> own_value(std::string_view /*parameter*/) const { return std::nullopt; }

  /// Whether its own look at the inputs shows that they pass the op's check of their values, which is then
  /// left out.
  virtual bool finds_sound(const Call& /*call*/, const Context& /*context*/) const { return false; }
  /// Finishes `out`, which is not empty.
  virtual Tensor compute(const Call& call, TensorBuilder& out, const Context& context) const = 0;

  /// As `run`, checks included, with the result left there.
  virtual void run_in_lent_memory(const Call& call, const LentMemory& lent, const Context& context) const;

  /// Why it has stopped working for good; empty while it has not. Unlike the above, it wakes no driver.
  virtual std::string breakdown() const { return {}; }
  /// Gives back the memory that no living tensor needs, for whoever shares the device.
  virtual void release_spare_memory() const {}

  /// Does the work once more each time that it is called, and gives the milliseconds that took.
  using Stopwatch = std::function<double()>;
  /// Times a call from inputs that are already where the backend computes.
  virtual Stopwatch stopwatch(const Call& call, const Context& context) const;
  /// Times it from the host's memory and back; empty for a backend that computes there.
  virtual Stopwatch stopwatch_with_transfers(const Call& /*call*/, const Context& /*context*/) const {
    return {};
  }
  /// Times a plain copy within the memory that the backend computes in.
  virtual Stopwatch copy_stopwatch(Index bytes, const Context& context) const;
};

/// The readable backend, which calculates in float64 wherever an op leaves the type open.
const Backend& reference_backend();
/// The tuned backend, and the default.
const Backend& cpu_backend();

const Backend& backend_of(const Context& context);

/// Refuses a backend that cannot run, with the reason.
void require_available(const Backend& backend);

}  // namespace fovea
