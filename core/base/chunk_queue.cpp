#include "core/base/chunk_queue.h"

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <thread>
#include <utility>

namespace fovea {

ChunkQueue::ChunkQueue(Index chunks, int shares, std::function<void(Index)> run)
    : chunks_(chunks), shares_(shares), run_(std::move(run)) {
  for (int i = 0; i < shares; ++i) {
    shares_[i].next = ceil_div(chunks * i, shares);
    shares_[i].stop = ceil_div(chunks * (i + 1), shares);
  }
}

Index ChunkQueue::drain(int own_share) {
  Index settled = 0;
  for (std::size_t turn = 0; turn < shares_.size(); ++turn) {
    Share& share = shares_[(own_share + turn) % shares_.size()];
    for (Index chunk = share.next++; chunk < share.stop; chunk = share.next++) {
      ++settled;
      // Chunks before a failure still run, so that a refusal does not depend on timing.
      if (chunk > failed_chunk_) {
        settled += std::max<Index>(0, share.stop - share.next.exchange(share.stop));
        break;
      }
      try {
        run_(chunk);
      } catch (...) {
        keep_failure(chunk);
      }
    }
  }
  if (settled > 0 && std::fetestexcept(FE_OVERFLOW) != 0) {
    std::feclearexcept(FE_OVERFLOW);
    has_overflowed_ = true;
  }
  if (settled_.fetch_add(settled) + settled == chunks_) settled_.notify_one();
  return settled;
}

void ChunkQueue::keep_failure(Index chunk) {
  const std::scoped_lock lock(mutex_);
  if (chunk > failed_chunk_) return;
  failed_chunk_ = chunk;
  failure_ = std::current_exception();
}

double ChunkQueue::part_started() const {
  Index left = 0;
  for (const Share& share : shares_) left += std::max<Index>(0, share.stop - share.next);
  return static_cast<double>(chunks_ - left) / static_cast<double>(chunks_);
}

void ChunkQueue::finish() {
  // The last chunks of a small job end sooner than a sleeping thread would wake.
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  for (int turn = 1; settled_ != chunks_ && std::chrono::steady_clock::now() < until; ++turn) {
    if (turn % 512 == 0) std::this_thread::yield();
  }
  for (Index seen = settled_; seen != chunks_; seen = settled_) settled_.wait(seen);
  if (has_overflowed_) std::feraiseexcept(FE_OVERFLOW);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace fovea
