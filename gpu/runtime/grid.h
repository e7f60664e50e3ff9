#pragma once

// How kernels are written, so that the same bodies run on a GPU and on the tests' simulated grid.
//
// A kernel is a struct with `kThreads`, a trivial `Shared` type, and `operator()(block, shared)`, which is
// written for the whole block:
//   block.each(step)              runs step(thread) on every thread
//   block.barrier()               goes between an `each` that writes shared memory and one that reads it
//   Local<T>                      one T a thread, kept from one `each` to the next
//   block.reduce(group, l, f)     leaves every thread with the total of its group of adjacent threads
//   block.exclusive_sum(l)        leaves every thread with the sum of those before it, and gives the total
// A group is a power of two. All global and shared memory goes through `load` and `store`, where the
// simulation checks it. The only atomics are `add_to` and `raise_to`, on integers, so their order cannot
// show.

#ifdef __CUDACC__
#include "gpu/runtime/cuda_grid.cuh"
#else
#include FOVEA_GRID_HEADER
#endif

#include "gpu/runtime/device.h"

namespace fovea::gpu {

inline constexpr int kBlockThreads = 256;
inline constexpr int kWarpThreads = 32;

template <int Threads, class T>
using LocalOf = typename ThreadBlock<Threads>::template Local<T>;

using Team = ThreadBlock<kBlockThreads>;
template <class T>
using Local = LocalOf<kBlockThreads, T>;

/// The base of a kernel with the usual block and no shared memory.
struct PlainKernel {
  static constexpr int kThreads = kBlockThreads;
  struct Shared {};
};

/// The kernel goes through its items from `block.index()` in steps of `block.count()`.
template <class Kernel>
void launch(const Kernel& kernel, Index items) {
  if (items > 0) launch_grid(kernel, std::min(items, most_blocks()));
}

// It has no loop, out of which the compiler would lift values into registers that more threads could use.
template <class Step>
struct ForEachKernel : PlainKernel {
  Index count;
  Step step;

  FOVEA_DEVICE void operator()(Team& block, Shared& /*shared*/) const {
    block.each([&](int thread) {
      if (const Index i = block.index() * kThreads + thread; i < count) step(i);
    });
  }
};

/// Runs `step(i)` for each i below `count`, with adjacent threads on adjacent i.
template <class Step>
void launch_each(Index count, Step step) {
  if (count > 0) launch_grid(ForEachKernel<Step>{{}, count, step}, ceil_div(count, kBlockThreads));
}

struct Plus {
  template <class T>
  FOVEA_DEVICE T operator()(T a, T b) const {
    return a + b;
  }
};

/// Passes over NaN.
struct Larger {
  template <class T>
  FOVEA_DEVICE T operator()(T a, T b) const {
    return std::fmax(a, b);
  }
};

}  // namespace fovea::gpu
