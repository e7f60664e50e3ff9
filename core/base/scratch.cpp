#include "core/base/scratch.h"

#include <memory>

namespace fovea {
namespace {

constexpr std::size_t kKeptBlockBytes = std::size_t{256} << 10;
constexpr std::size_t kMostKeptBlocks = 8;
constexpr std::align_val_t kScratchAlignment{64};

struct ReleaseScratch {
  void operator()(void* block) const { ::operator delete(block, kScratchAlignment); }
};

thread_local std::vector<std::unique_ptr<void, ReleaseScratch>> kept_blocks;

bool is_worth_keeping(std::size_t bytes) { return bytes <= kKeptBlockBytes && bytes > kKeptBlockBytes / 16; }

}  // namespace

void* take_scratch(std::size_t bytes) {
  if (!is_worth_keeping(bytes) || kept_blocks.empty())
    return ::operator new(is_worth_keeping(bytes) ? kKeptBlockBytes : bytes, kScratchAlignment);
  void* block = kept_blocks.back().release();
  kept_blocks.pop_back();
  return block;
}

void give_scratch(void* block, std::size_t bytes) {
  std::unique_ptr<void, ReleaseScratch> owned(block);
  if (is_worth_keeping(bytes) && kept_blocks.size() < kMostKeptBlocks)
    kept_blocks.push_back(std::move(owned));
}

}  // namespace fovea
