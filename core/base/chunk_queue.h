#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>
#include "core/base/basics.h"

namespace fovea {

/// Deals the chunks of one job to threads. Each starts on a share of its own, which from one job to the next
/// is the part of a tensor that its cache holds, and then helps with the others. So a thread that starts late
/// finds nothing left, and nobody waits for it.
class ChunkQueue {
 public:
  ChunkQueue(Index chunks, int shares, std::function<void(Index)> run);

  /// Runs chunks until none is left to start, and gives how many it took.
  Index drain(int own_share);
  /// From 0 to 1.
  double part_started() const;
  /// Waits for all chunks, and throws what the first of them to fail, in their order, threw. A floating-point
  /// overflow in any of them shows in the caller's own flag.
  void finish();

 private:
  struct alignas(64) Share {
    std::atomic<Index> next = 0;
    Index stop = 0;
  };

  void keep_failure(Index chunk);

  Index chunks_;
  std::vector<Share> shares_;
  std::function<void(Index)> run_;
  std::atomic<Index> failed_chunk_ = kMaxIndex;
  std::atomic<Index> settled_ = 0;
  std::atomic<bool> has_overflowed_ = false;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace fovea
