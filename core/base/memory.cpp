#include "core/base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <deque>
#include <mutex>

#include <pthread.h>
#include "core/base/error.h"
#include "core/base/text.h"

namespace fovea {
namespace {

constexpr std::size_t kVectorAlignment = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
#ifdef FOVEA_SANITIZED
// The sanitizers follow only what malloc gives.
constexpr std::size_t kLeastPooledBytes = SIZE_MAX;
#else
constexpr std::size_t kLeastPooledBytes = std::size_t{128} << 10;
#endif
constexpr std::size_t kMostPooledBlocks = 16;
constexpr std::size_t kMostPooledBytes = std::size_t{512} << 20;

std::atomic<Index>& limit_in_bytes() {
  static std::atomic<Index> limit = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  return limit;
}

std::byte* small_block(std::size_t bytes) {
  void* block = nullptr;
  if (posix_memalign(&block, kVectorAlignment, std::max<std::size_t>(bytes, 1)) != 0) throw std::bad_alloc();
  return static_cast<std::byte*>(block);
}

// Straight from the system. In malloc's heaps, freed blocks of this size stay resident between small ones.
std::byte* map_block(std::size_t bytes) {
  const std::size_t slack = bytes < kHugePage ? 0 : kHugePage;
  void* pages = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  auto* block = static_cast<std::byte*>(pages);
  if (slack == 0) return block;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  if (lead > 0) munmap(block, lead);
  munmap(block + lead + bytes, slack - lead);
  madvise(block + lead, bytes, MADV_HUGEPAGE);
  return block + lead;
}

class BlockPool {
 public:
  ~BlockPool() { shrink_to(0); }

  std::mutex& mutex() { return mutex_; }

  std::byte* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(free_, bytes, &Block::bytes);
    if (found == free_.end()) return map_block(bytes);
    std::byte* block = found->data;
    held_ -= bytes;
    free_.erase(found);
    return block;
  }

  void give(std::byte* block, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    free_.push_front({block, bytes});
    held_ += bytes;
    shrink_to(std::min(kMostPooledBytes, static_cast<std::size_t>(memory_limit()) / 4));
  }

 private:
  struct Block {
    std::byte* data;
    std::size_t bytes;
  };

  void shrink_to(std::size_t bytes) {
    for (; held_ > bytes || free_.size() > kMostPooledBlocks; free_.pop_back()) {
      held_ -= free_.back().bytes;
      munmap(free_.back().data, free_.back().bytes);
    }
  }

  std::mutex mutex_;
  std::deque<Block> free_;
  std::size_t held_ = 0;
};

}  // namespace

Index memory_limit() { return limit_in_bytes(); }
void set_memory_limit(Index bytes) { limit_in_bytes() = bytes; }

void require_memory(double bytes, std::string_view culprit, std::string_view what) {
  const auto limit = static_cast<double>(memory_limit());
  if (bytes <= limit) return;
  refuse(culprit, "{} would take {}, and the memory limit is {} (--max-memory changes it)", what,
         byte_size_text(bytes), byte_size_text(limit));
}

std::shared_ptr<std::byte> allocate(std::size_t bytes) {
  if (bytes < kLeastPooledBytes) return {small_block(bytes), [](std::byte* b) { std::free(b); }};
  // Each block shares ownership of the pool, so a static tensor may outlive this variable.
  static const auto kPool = std::make_shared<BlockPool>();
  // Otherwise a child could inherit the lock from a thread that it does not have.
  static const auto kUnlock = [] { kPool->mutex().unlock(); };
  [[maybe_unused]] static const int kRegistered =
      pthread_atfork([] { kPool->mutex().lock(); }, kUnlock, kUnlock);
  // Sizes are rounded up by at most an eighth, so that blocks of nearly one size serve each other.
  const std::size_t unit = std::min(std::bit_floor(bytes) / 8, kHugePage);
  const std::size_t rounded = (bytes + unit - 1) / unit * unit;
  return {kPool->take(rounded), [pool = kPool, rounded](std::byte* block) { pool->give(block, rounded); }};
}

}  // namespace fovea
