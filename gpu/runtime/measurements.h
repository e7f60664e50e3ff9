#pragma once

#include <map>
#include <mutex>

#include "gpu/runtime/device.h"

namespace fovea::gpu {

/// What has been worked out on the device about one tensor. It goes when the tensor's copy does.
class Measurements {
 public:
  /// `measure` queues the work, and is called only for a key that is new.
  DeviceMemory of(const std::string& key, const std::function<DeviceMemory()>& measure) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = by_key_.find(key); known != by_key_.end()) return known->second;
    DeviceMemory fresh = measure();
    // Another thread's stream may read it next.
    finish_queued_work();
    return by_key_[key] = fresh;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, DeviceMemory> by_key_;
};

}  // namespace fovea::gpu
