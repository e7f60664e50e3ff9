#include "core/base/scratch.h"

#include <array>
#include <memory>

namespace fovea {
namespace {

constexpr std::array kKeptBytes = {std::size_t{16} << 10, std::size_t{256} << 10};
constexpr std::size_t kMostKeptBlocks = 8;
constexpr std::align_val_t kScratchAlignment{64};

struct ReleaseScratch {
  void operator()(void* block) const { ::operator delete(block, kScratchAlignment); }
};

thread_local std::array<std::vector<std::unique_ptr<void, ReleaseScratch>>, kKeptBytes.size()> kept_blocks;

std::size_t size_class_of(std::size_t bytes) { return bytes > kKeptBytes[0] ? 1 : 0; }

}  // namespace

void* take_scratch(std::size_t bytes) {
  auto& kept = kept_blocks[size_class_of(bytes)];
  if (bytes > kKeptBytes.back() || kept.empty())
    return ::operator new(std::max(bytes, kKeptBytes[size_class_of(bytes)]), kScratchAlignment);
  void* block = kept.back().release();
  kept.pop_back();
  return block;
}

void give_scratch(void* block, std::size_t bytes) {
  std::unique_ptr<void, ReleaseScratch> owned(block);
  auto& kept = kept_blocks[size_class_of(bytes)];
  if (bytes <= kKeptBytes.back() && kept.size() < kMostKeptBlocks) kept.push_back(std::move(owned));
}

}  // namespace fovea
