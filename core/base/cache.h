#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/base/basics.h"

namespace fovea {

/// Keeps the most recently used values within a budget of bytes. Safe to share between threads.
class Cache {
 public:
  explicit Cache(Index budget) : budget_(budget) {}

  /// The key must determine the value and its type.
  template <class T>
  std::shared_ptr<const T> find(const std::string& key) {
    return std::static_pointer_cast<const T>(find_any(key));
  }
  void keep(const std::string& key, std::shared_ptr<const void> value, Index bytes);
  Index held_bytes() const;

 private:
  struct Item {
    std::string key;
    std::shared_ptr<const void> value;
    Index bytes;
  };

  std::shared_ptr<const void> find_any(const std::string& key);

  mutable std::mutex mutex_;
  std::list<Item> items_;
  std::unordered_map<std::string, std::list<Item>::iterator> by_key_;
  Index budget_;
  Index held_ = 0;
};

}  // namespace fovea
