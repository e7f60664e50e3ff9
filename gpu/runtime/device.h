#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

// All that the kernels' host code asks of a device. `cuda_device.cpp` answers with the CUDA runtime, and the
// tests with a simulated grid. Work is queued in order on the calling thread's own stream.
namespace fovea::gpu {

struct DeviceFacts {
  std::string description;
  std::string unavailable_reason;
  Index threads = 0;  ///< How many its multiprocessors hold at once.
};

/// The backend's name.
std::string device_name();
const DeviceFacts& device_facts();

/// Enough blocks to fill the device; kernels loop over the rest of their work.
Index most_blocks();
/// Up to here, kernels keep offsets in 32 bits, in which a GPU multiplies several times as fast.
Index most_narrow_offset();

using DeviceMemory = std::shared_ptr<std::byte>;

/// From a pool, aligned to 256 bytes. Throws OutOfDeviceMemory.
DeviceMemory device_allocate(Index bytes);
/// Hands all that the pool holds unused back to the driver.
void empty_device_pool();

/// Both wait for all queued work, and for the copy.
void upload(std::byte* to, const std::byte* from, Index bytes, const Context& context = {});
void download(std::byte* to, const std::byte* from, Index bytes, const Context& context = {});
void finish_queued_work();
void clear_on_device(std::byte* memory, Index bytes);
void copy_on_device(std::byte* to, const std::byte* from, Index bytes);

/// The device's own time, in milliseconds, for the work that `enqueue` queues.
double time_on_device(const std::function<void()>& enqueue);

template <class T>
struct DeviceArray {
  DeviceMemory memory;

  static DeviceArray of(Index count) {
    return {device_allocate(multiply_dims(count, sizeof(T), "device memory"))};
  }
  static DeviceArray zeros(Index count) {
    DeviceArray array = of(count);
    clear_on_device(array.memory.get(), count * Index{sizeof(T)});
    return array;
  }
  T* data() const { return reinterpret_cast<T*>(memory.get()); }
};

template <class T>
DeviceArray<T> uploaded(const std::vector<T>& values) {
  auto array = DeviceArray<T>::of(std::ssize(values));
  upload(array.memory.get(), reinterpret_cast<const std::byte*>(values.data()),
         std::ssize(values) * Index{sizeof(T)});
  return array;
}

class Measurements;

/// Null for an input that is left out.
struct DeviceTensor {
  DType dtype = DType::float32;
  Index size = 0;
  DeviceMemory memory;
  std::shared_ptr<Measurements> measurements;  ///< For the copy of a host tensor.

  static DeviceTensor of(DType dtype, Index size) {
    return {dtype, size, device_allocate(size * size_of(dtype))};
  }

  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(memory.get());
  }
};

}  // namespace fovea::gpu
