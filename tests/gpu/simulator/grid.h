#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <bit>
#include <cmath>
#include "tests/gpu/simulator/simulator.h"

// The kernels' grid on the host; `gpu/runtime/grid.h` says what each part promises.
#define FOVEA_DEVICE inline
#define FOVEA_RARE inline
#define FOVEA_LAMBDA
#define FOVEA_UNROLL
#define FOVEA_UNROLL_TWICE
#define FOVEA_ROLLED

namespace fovea::gpu {

template <class T>
T load(const T* from) {
  sim::check_read(from, sizeof(T), alignof(T));
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

template <class T>
void store(T* to, const T& value) {
  sim::check_write(to, sizeof(T), alignof(T));
  std::memcpy(static_cast<void*>(to), &value, sizeof value);
}

inline void add_to(std::uint64_t* sum, std::uint64_t term) {
  sim::check_update(sum, sizeof *sum);
  *sum += term;
}

inline void raise_to(std::uint32_t* most, std::uint32_t value) {
  sim::check_update(most, sizeof *most);
  *most = std::max(*most, value);
}

inline float widen_half(std::uint16_t bits) { return Eigen::numext::bit_cast<Eigen::half>(bits); }
inline float widen_bfloat(std::uint16_t bits) { return Eigen::numext::bit_cast<Eigen::bfloat16>(bits); }
inline std::uint16_t narrow_half(float value) {
  return Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(value));
}
inline std::uint16_t narrow_bfloat(float value) {
  return Eigen::numext::bit_cast<std::uint16_t>(Eigen::bfloat16(value));
}

inline std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{a} * b >> 64);
}

inline std::uint32_t high_product(std::uint32_t a, std::uint32_t b) { return std::uint64_t{a} * b >> 32; }

inline float inverse_root(float value) { return 1 / std::sqrt(value); }

/// Bytes that read as NaN or as -1, for memory that nothing has written yet.
inline void poison(void* memory, std::size_t bytes) { std::memset(memory, 0xff, bytes); }

template <int Threads>
class ThreadBlock {
 public:
  template <class T>
  struct Local {
    std::array<T, Threads> values;

    Local() { poison(values.data(), sizeof values); }
    T& operator[](int thread) {
      if (thread != sim::running_thread()) sim::report("a thread touched another thread's registers");
      return values[thread];
    }
  };

  ThreadBlock(Index index, Index count) : index_(index), count_(count) {}

  Index index() const { return index_; }
  Index count() const { return count_; }

  template <class Step>
  void each(Step&& step) {
    for (const int thread : sim::shuffled_threads(Threads)) {
      sim::running_thread() = thread;
      step(thread);
    }
    sim::running_thread() = sim::kNoThread;
  }

  void barrier() { sim::pass_barrier(); }

  /// Pairwise, as the hardware does.
  template <class T, class Combine>
  void reduce(int group, Local<T>& local, Combine combine) {
    if (group > Threads || !std::has_single_bit(static_cast<unsigned>(group)))
      sim::report("a group is not a power of two within the block");
    sim::require_whole_block();
    auto& values = local.values;
    for (int gap = 1; gap < group; gap *= 2) {
      for (int t = 0; t < Threads; t += 2 * gap) values[t] = combine(values[t], values[t + gap]);
    }
    for (int t = 0; t < Threads; ++t) values[t] = values[t - t % group];
  }

  double exclusive_sum(Local<double>& local) {
    sim::require_whole_block();
    auto& values = local.values;
    for (int gap = 1; gap < Threads; gap *= 2) {
      for (int t = Threads - 1; t >= gap; --t) values[t] += values[t - gap];
    }
    std::rotate(values.rbegin(), values.rbegin() + 1, values.rend());
    return std::exchange(values[0], 0);
  }

 private:
  Index index_;
  Index count_;
};

template <class Kernel>
void launch_grid(const Kernel& kernel, Index blocks) {
  static_assert(sizeof(Kernel) <= 4096, "a kernel's parameters are limited to 4 KB");
  static_assert(sizeof(typename Kernel::Shared) <= 48 << 10 && std::is_trivial_v<typename Kernel::Shared>);
  static_assert(Kernel::kThreads <= 1024 && Kernel::kThreads % 32 == 0);
  for (const Index index : sim::start_launch(blocks)) {
    typename Kernel::Shared shared;
    sim::start_block(&shared, sizeof shared);
    ThreadBlock<Kernel::kThreads> block(index, blocks);
    kernel(block, shared);
  }
}

}  // namespace fovea::gpu
