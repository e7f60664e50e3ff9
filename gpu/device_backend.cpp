#include <atomic>
#include <mutex>

#include "gpu/cuda_backend.h"
#include "gpu/launch_op.h"
#include "gpu/runtime/device_errors.h"
#include "gpu/runtime/measurements.h"

namespace fovea::gpu {
namespace {

// The device's copies of host tensors. A copy lasts as long as its tensor, unless the room is needed.
class Residents {
 public:
  DeviceTensor copy_of(const Tensor& tensor, const Context& context) {
    if (!tensor) return {};
    {
      const std::scoped_lock lock(mutex_);
      if (const auto found = copies_.find(tensor.id()); found != copies_.end()) return found->second.copy;
    }
    DeviceTensor copy = DeviceTensor::of(tensor.dtype(), tensor.size());
    upload(copy.memory.get(), tensor.bytes(), tensor.byte_size(), context.to_the_end());
    return keep(tensor, copy);
  }

  DeviceTensor keep(const Tensor& tensor, DeviceTensor copy) {
    const std::scoped_lock lock(mutex_);
    copy.measurements = std::make_shared<Measurements>();
    copies_[tensor.id()] = {tensor.lifetime(), copy};
    return copy;
  }

  /// Tells whether there were any.
  bool drop(bool all) {
    const std::scoped_lock lock(mutex_);
    return std::erase_if(copies_, [all](const auto& entry) { return all || entry.second.tensor.expired(); }) >
           0;
  }

 private:
  struct Resident {
    std::weak_ptr<const void> tensor;
    DeviceTensor copy;
  };

  std::mutex mutex_;
  std::map<std::uint64_t, Resident> copies_;
};

class DeviceBackend final : public Backend {
 public:
  std::string name() const override { return device_name(); }
  std::string description(const Context& /*context*/) const override { return device_facts().description; }
  std::string unavailable_reason() const override {
    const std::string reason = breakdown();
    return reason.empty() ? device_facts().unavailable_reason : reason;
  }

  std::optional<NamedValue> own_value(std::string_view parameter) const override {
    if (parameter != "card_threads" || device_facts().threads == 0) return std::nullopt;
    return NamedValue{device_facts().description, device_facts().threads};
  }

  std::string breakdown() const override {
    const std::scoped_lock lock(mutex_);
    return breakdown_;
  }

  bool finds_sound(const Call& call, const Context& context) const override {
    const Screen screen = launcher_of(*call.op).screen;
    if (!screen.suits(call.inputs[screen.input].size())) return false;
    has_spare_memory_ = true;
    try {
      return screen.finds_sound(call, residents_.copy_of(call.inputs[screen.input], context));
    } catch (const OutOfDeviceMemory&) {
      return false;
    } catch (const DeviceLost& error) {
      break_down(error);
      refuse("backend", "{}", breakdown());
    }
  }

  Tensor compute(const Call& call, TensorBuilder& out, const Context& context) const override {
    Tensor output;
    with_room(call, context, [&] { output = compute_once(call, out, context); });
    return output;
  }

  void run_in_lent_memory(const Call& call, const LentMemory& lent, const Context& context) const override {
    require_available(*this);
    with_room(call, context, [&] { run_once(call, lent, context); });
  }

  void release_spare_memory() const override {
    const bool has_dropped = residents_.drop(false);
    try {
      if ((has_spare_memory_.exchange(false) || has_dropped) && breakdown().empty()) empty_device_pool();
    } catch (const DeviceLost& error) {
      break_down(error);
    }
  }

  Stopwatch stopwatch(const Call& call, const Context& context) const override {
    return [call, inputs = resident_inputs(call, context), uncached = Context{.threads = context.threads}] {
      return time_on_device([&] { launch_op(call, inputs, uncached); });
    };
  }

  Stopwatch stopwatch_with_transfers(const Call& call, const Context& context) const override {
    return [this, whole_call = Backend::stopwatch(call, context)] {
      residents_.drop(true);
      return whole_call();
    };
  }

  Stopwatch copy_stopwatch(Index bytes, const Context& /*context*/) const override {
    return [bytes, from = device_allocate(bytes), to = device_allocate(bytes)] {
      return time_on_device([&] { copy_on_device(to.get(), from.get(), bytes); });
    };
  }

 private:
  DeviceTensor resident_input(const Call& call, std::size_t i, const Context& context) const {
    return call.op->inputs[i].shape_only ? DeviceTensor() : residents_.copy_of(call.inputs[i], context);
  }

  std::vector<DeviceTensor> resident_inputs(const Call& call, const Context& context) const {
    std::vector<DeviceTensor> inputs;
    for (std::size_t i = 0; i < call.inputs.size(); ++i) inputs.push_back(resident_input(call, i, context));
    return inputs;
  }

  void break_down(const DeviceLost& error) const {
    const std::scoped_lock lock(mutex_);
    if (breakdown_.empty())
      breakdown_ = fmt::format("{}. Fovea must be restarted to use the GPU again", error.what());
  }

  void with_room(const Call& call, const Context& context, const std::function<void()>& work) const {
    context.check();
    has_spare_memory_ = true;
    residents_.drop(false);
    for (const bool is_last_try : {false, true}) {
      try {
        return work();
      } catch (const OutOfDeviceMemory& error) {
        residents_.drop(true);
        if (is_last_try) refuse(size_culprit(*call.op), "{}", error.what());
      } catch (const DeviceLost& error) {
        break_down(error);
        refuse("backend", "{}", breakdown());
      }
    }
  }

  void run_once(Call call, const LentMemory& lent, const Context& context) const {
    const auto borrowed = [](std::byte* address) { return DeviceMemory(address, [](std::byte*) {}); };
    std::vector<DeviceTensor> inputs;
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      Tensor& input = call.inputs[i];
      if (const auto found = input ? lent.inputs.find(input.id()) : lent.inputs.end();
          found != lent.inputs.end()) {
        inputs.push_back({input.dtype(), input.size(), borrowed(found->second)});
        input = {};
      } else {
        inputs.push_back(resident_input(call, i, context));
      }
    }
    const Screen screen = launcher_of(*call.op).screen;
    if (call.op->check_values &&
        !(screen.suits(inputs[screen.input].size) && screen.finds_sound(call, inputs[screen.input]))) {
      call.inputs[screen.input] = input_on_host(call, inputs, screen.input, context);
      call.op->check_values(call, context);
    }
    try {
      launch_op(call, inputs, context, borrowed(lent.output));
    } catch (const std::exception&) {
      // Its owner will use the memory again, so no kernel may be left writing there.
      finish_queued_work();
      throw;
    }
    finish_queued_work();
  }

  Tensor compute_once(const Call& call, TensorBuilder& out, const Context& context) const {
    // Held until the work is done, since another thread may drop the copies, and would free them in its own
    // stream.
    const std::vector<DeviceTensor> inputs = resident_inputs(call, context);
    const DeviceTensor result = launch_op(call, inputs, context);
    download(out.bytes(), result.memory.get(), out.size() * size_of(out.dtype()), context);
    Tensor output = out.finish();
    residents_.keep(output, result);
    // The pool may have been emptied meanwhile.
    has_spare_memory_ = true;
    return output;
  }

  mutable Residents residents_;
  mutable std::atomic<bool> has_spare_memory_ = false;
  mutable std::mutex mutex_;
  mutable std::string breakdown_;
};

}  // namespace
}  // namespace fovea::gpu

namespace fovea {

const Backend& cuda_backend() {
  // Never destroyed: at exit the CUDA runtime may be gone before it.
  static const auto* const kBackend = new gpu::DeviceBackend;
  return *kBackend;
}

}  // namespace fovea
