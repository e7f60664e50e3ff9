#pragma once

#include <cstddef>
#include <vector>

namespace fovea {

/// Each thread keeps a few chunk-sized blocks, which malloc would hand back to the system after every chunk.
void* take_scratch(std::size_t bytes);
void give_scratch(void* block, std::size_t bytes);

/// Also leaves new elements uninitialised, since zeroing a work area can cost as much as the kernel.
template <class T>
struct ScratchAllocator {
  using value_type = T;

  T* allocate(std::size_t count) { return static_cast<T*>(take_scratch(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { give_scratch(block, count * sizeof(T)); }
  void construct(T* place) { ::new (static_cast<void*>(place)) T; }
  bool operator==(const ScratchAllocator&) const = default;
};

/// A kernel's work area.
template <class T>
using Scratch = std::vector<T, ScratchAllocator<T>>;

}  // namespace fovea
