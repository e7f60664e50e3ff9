#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "core/base/basics.h"
#include "gpu/runtime/cuda_check.h"

// The real grid; `grid.h` says what each part promises. This is all the device code that the simulated grid
// cannot run, so it stays thin.
#define FOVEA_DEVICE __device__ __forceinline__
#define FOVEA_RARE __device__ __noinline__ inline
#define FOVEA_LAMBDA __device__
#define FOVEA_UNROLL _Pragma("unroll")

namespace fovea::gpu {

template <class T>
FOVEA_DEVICE T load(const T* from) {
  return *from;
}

template <class T>
FOVEA_DEVICE void store(T* to, const T& value) {
  *to = value;
}

FOVEA_DEVICE float widen_half(std::uint16_t bits) { return __half2float(__ushort_as_half(bits)); }
FOVEA_DEVICE float widen_bfloat(std::uint16_t bits) { return __bfloat162float(__ushort_as_bfloat16(bits)); }
FOVEA_DEVICE std::uint16_t narrow_half(float value) { return __half_as_ushort(__float2half_rn(value)); }
FOVEA_DEVICE std::uint16_t narrow_bfloat(float value) {
  return __bfloat16_as_ushort(__float2bfloat16_rn(value));
}
FOVEA_DEVICE std::uint64_t high_product(std::uint64_t a, std::uint64_t b) { return __umul64hi(a, b); }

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

  template <int Group, class T, class Combine>
  FOVEA_DEVICE void reduce(Local<T>& local, Combine combine) {
    if constexpr (Group <= 32) {
      using Reduce = cub::WarpReduce<T, Group>;
      __shared__ typename Reduce::TempStorage storage[Threads / Group];
      const T total = Reduce(storage[threadIdx.x / Group]).Reduce(local.value, combine);
      const unsigned group_lanes = (0xffffffffU >> (32 - Group)) << (threadIdx.x % 32 / Group * Group);
      local.value = cub::ShuffleIndex<Group>(total, 0, group_lanes);
    } else {
      static_assert(Group == Threads);
      using Reduce = cub::BlockReduce<T, Threads>;
      __shared__ typename Reduce::TempStorage storage;
      __shared__ T shared_total;
      const T total = Reduce(storage).Reduce(local.value, combine);
      if (threadIdx.x == 0) shared_total = total;
      __syncthreads();
      local.value = shared_total;
      __syncthreads();
    }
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

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads) run_kernel(const __grid_constant__ Kernel kernel) {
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
