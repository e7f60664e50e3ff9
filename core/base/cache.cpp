#include "core/base/cache.h"

namespace fovea {

std::shared_ptr<const void> Cache::find_any(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  items_.splice(items_.begin(), items_, found->second);
  return found->second->value;
}

void Cache::keep(const std::string& key, std::shared_ptr<const void> value, Index bytes) {
  // Charged to every item, so that tiny values cannot pile up without bound.
  constexpr Index kBookkeepingBytes = 1024;
  bytes += kBookkeepingBytes;
  const std::scoped_lock lock(mutex_);
  if (bytes > budget_ || by_key_.contains(key)) return;
  items_.push_front({key, std::move(value), bytes});
  by_key_[key] = items_.begin();
  for (held_ += bytes; held_ > budget_; items_.pop_back()) {
    held_ -= items_.back().bytes;
    by_key_.erase(items_.back().key);
  }
}

Index Cache::held_bytes() const {
  const std::scoped_lock lock(mutex_);
  return held_;
}

}  // namespace fovea
