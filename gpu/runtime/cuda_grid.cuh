#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cub/block/block_scan.cuh>
#include <cub/util_ptx.cuh>

#include "core/base/basics.h"
#include "gpu/runtime/cuda_check.h"

// The real grid; `grid.h` says what each part promises. This is all the device code that the simulated grid
// cannot run, so it stays thin.
#define FOVEA_DEVICE __device__ __forceinline__
#define FOVEA_RARE __device__ __noinline__ inline
#define FOVEA_LAMBDA __device__
#define FOVEA_UNROLL _Pragma("unroll")
#define FOVEA_UNROLL_TWICE _Pragma("unroll 2")
#define FOVEA_ROLLED _Pragma("unroll 1")

namespace fovea::gpu {

template <class T>
FOVEA_DEVICE T load(const T* from) {
  return *from;
}

template <class T>
FOVEA_DEVICE void store(T* to, const T& value) {
  *to = value;
}

FOVEA_DEVICE void add_to(std::uint64_t* sum, std::uint64_t term) {
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), term);
}
FOVEA_DEVICE void raise_to(std::uint32_t* most, std::uint32_t value) { atomicMax(most, value); }

FOVEA_DEVICE float widen_half(std::uint16_t bits) { return __half2float(__ushort_as_half(bits)); }
FOVEA_DEVICE float widen_bfloat(std::uint16_t bits) { return __bfloat162float(__ushort_as_bfloat16(bits)); }
FOVEA_DEVICE std::uint16_t narrow_half(float value) { return __half_as_ushort(__float2half_rn(value)); }
FOVEA_DEVICE std::uint16_t narrow_bfloat(float value) {
  return __bfloat16_as_ushort(__float2bfloat16_rn(value));
}
FOVEA_DEVICE std::uint64_t high_product(std::uint64_t a, std::uint64_t b) { return __umul64hi(a, b); }
FOVEA_DEVICE std::uint32_t high_product(std::uint32_t a, std::uint32_t b) { return __umulhi(a, b); }
FOVEA_DEVICE float inverse_root(float value) { return rsqrtf(value); }

template <int Threads>
class ThreadBlock {
 public:
  template <class T>
  struct Local {
    T value;
    FOVEA_DEVICE T& operator[](int /*thread*/) { return value; }
  };

  FOVEA_DEVICE Index index() const { return blockIdx.x; }
  FOVEA_DEVICE Index count() const { return gridDim.x; }

  template <class Step>
  FOVEA_DEVICE void each(Step&& step) {
    step(static_cast<int>(threadIdx.x));
  }

  FOVEA_DEVICE void barrier() { __syncthreads(); }

  template <class T, class Combine>
  FOVEA_DEVICE void reduce(int group, Local<T>& local, Combine combine) {
    const int lane = threadIdx.x % 32;
    const auto within_warp = [&](int lanes) {
      FOVEA_UNROLL
      for (int gap = 1; gap < 32 && gap < lanes; gap *= 2)
        local.value = combine(local.value, cub::ShuffleIndex<32>(local.value, lane ^ gap, 0xffffffffU));
    };
    within_warp(group);
    if (group <= 32) return;
    __shared__ T of_warps[Threads / 32];
    if (lane == 0) of_warps[threadIdx.x / 32] = local.value;
    __syncthreads();
    const int last = group / 32 - 1;
    local.value = of_warps[(threadIdx.x / 32 & ~last) + (lane & last)];
    __syncthreads();
    within_warp(group / 32);
  }

  FOVEA_DEVICE double exclusive_sum(Local<double>& local) {
    using Scan = cub::BlockScan<double, Threads>;
    __shared__ typename Scan::TempStorage storage;
    double total = 0;
    Scan(storage).ExclusiveSum(local.value, local.value, total);
    __syncthreads();
    return total;
  }
};

// A large block is held to 64 registers a thread, or only one would fit a multiprocessor.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads, Kernel::kThreads > 256 ? 1024 / Kernel::kThreads : 0)
    run_kernel(const __grid_constant__ Kernel kernel) {
  __shared__ typename Kernel::Shared shared;
  ThreadBlock<Kernel::kThreads> block;
  kernel(block, shared);
}

template <class Kernel>
void launch_grid(const Kernel& kernel, Index blocks) {
  run_kernel<<<static_cast<unsigned>(blocks), Kernel::kThreads, 0, cudaStreamPerThread>>>(kernel);
  check_cuda(cudaGetLastError(), "launching a kernel");
}

}  // namespace fovea::gpu
