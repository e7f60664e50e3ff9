#include <algorithm>
#include <array>
#include <atomic>

#include "core/base/text.h"
#include "gpu/runtime/cuda_check.h"
#include "gpu/runtime/device.h"
#include "gpu/runtime/device_errors.h"

namespace fovea::gpu {
namespace {

constexpr int kLeastCapability = 75;
constexpr Index kBlocksPerMultiprocessor = 32;
// Between calls, freed memory up to this much stays in the pool.
constexpr std::uint64_t kMostPooledBytes = std::uint64_t{4} << 30;

struct Card {
  DeviceFacts facts;
  Index multiprocessors = 0;
  bool has_pools = false;
};

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

Card find_card() {
  Card card;
  try {
    int driver = 0;
    check_cuda(cudaDriverGetVersion(&driver), "asking for the driver");
    if (driver == 0) fail("no NVIDIA driver is installed");
    if (driver / 1000 < CUDART_VERSION / 1000) {
      fail("the NVIDIA driver supports CUDA {}, and this build needs {}", version_text(driver),
           CUDART_VERSION / 1000);
    }
    int count = 0;
    const cudaError_t counted = cudaGetDeviceCount(&count);
    if (counted == cudaErrorNoDevice) fail("there is no NVIDIA GPU, or CUDA_VISIBLE_DEVICES hides it");
    check_cuda(counted, "looking for a GPU");
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, 0), "reading the GPU's properties");
    if (properties.major * 10 + properties.minor < kLeastCapability) {
      fail("{} has compute capability {}.{}, and this build needs 7.5", properties.name, properties.major,
           properties.minor);
    }
    card.facts.description = fmt::format("{} · {}", properties.name,
                                         byte_size_text(static_cast<double>(properties.totalGlobalMem)));
    card.multiprocessors = properties.multiProcessorCount;
    card.facts.threads = Index{properties.multiProcessorCount} * properties.maxThreadsPerMultiProcessor;
    card.has_pools = properties.memoryPoolsSupported != 0;
  } catch (const Error& error) {
    card.facts.unavailable_reason = error.what();
  }
  return card;
}

const Card& card() {
  static const Card kCard = find_card();
  return kCard;
}

// Not part of finding the card, which must not create a context on it.
cudaMemPool_t memory_pool() {
  static cudaMemPool_t pool = [] {
    cudaMemPool_t found = nullptr;
    check_cuda(cudaDeviceGetDefaultMemPool(&found, 0), "opening the memory pool");
    std::uint64_t threshold = kMostPooledBytes;
    check_cuda(cudaMemPoolSetAttribute(found, cudaMemPoolAttrReleaseThreshold, &threshold),
               "sizing the memory pool");
    return found;
  }();
  return pool;
}

// A deleter cannot throw, so its failure is raised by the next allocation.
std::atomic<cudaError_t> failed_release = cudaSuccess;

void note_release(cudaError_t status) {
  if (status != cudaSuccess) failed_release = status;
}

std::shared_ptr<CUevent_st> make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "creating an event");
  return {event, [](cudaEvent_t done) { note_release(cudaEventDestroy(done)); }};
}

// After these, the runtime's documentation has the process ended and started again.
bool is_sticky(cudaError_t status) {
  constexpr std::array kSticky = {cudaErrorECCUncorrectable,    cudaErrorIllegalAddress,
                                  cudaErrorLaunchTimeout,       cudaErrorAssert,
                                  cudaErrorHardwareStackError,  cudaErrorIllegalInstruction,
                                  cudaErrorMisalignedAddress,   cudaErrorInvalidAddressSpace,
                                  cudaErrorInvalidPc,           cudaErrorLaunchFailure,
                                  cudaErrorMpsClientTerminated, cudaErrorExternalDevice};
#if CUDART_VERSION >= 12080
  if (status == cudaErrorContained) return true;
#endif
  return std::ranges::count(kSticky, status) > 0;
}

}  // namespace

void check_cuda(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  // Reading the error clears it, so that the next launch is not blamed.
  std::ignore = cudaGetLastError();
  if (status == cudaErrorMemoryAllocation)
    throw OutOfDeviceMemory(fmt::format("the GPU ran out of memory while {}", doing));
  const std::string message = fmt::format("CUDA failed while {}: {}", doing, cudaGetErrorString(status));
  if (is_sticky(status)) throw DeviceLost(message);
  throw Error(message);
}

std::string device_name() { return "cuda"; }
const DeviceFacts& device_facts() { return card().facts; }
Index most_blocks() { return card().multiprocessors * kBlocksPerMultiprocessor; }
// Low enough that two of them and a pack can be added.
Index most_narrow_offset() { return 1'000'000'000; }

DeviceMemory device_allocate(Index bytes) {
  check_cuda(failed_release.exchange(cudaSuccess), "releasing memory");
  const bool pooled = card().has_pools;
  const std::size_t size = std::max<Index>(bytes, 1);
  void* memory = nullptr;
  const cudaError_t status = pooled
                                 ? cudaMallocFromPoolAsync(&memory, size, memory_pool(), cudaStreamPerThread)
                                 : cudaMalloc(&memory, size);
  if (status != cudaSuccess)
    check_cuda(status, ("allocating " + byte_size_text(static_cast<double>(bytes))).c_str());
  return {static_cast<std::byte*>(memory), [pooled](std::byte* done) {
            note_release(pooled ? cudaFreeAsync(done, cudaStreamPerThread) : cudaFree(done));
          }};
}

void empty_device_pool() {
  if (!card().has_pools) return;
  // Memory counts as free only once the stream that freed it is known to have got that far.
  check_cuda(cudaDeviceSynchronize(), "releasing memory");
  check_cuda(cudaMemPoolTrimTo(memory_pool(), 0), "releasing memory");
}

void finish_queued_work() { check_cuda(cudaStreamSynchronize(cudaStreamPerThread), "computing"); }

void clear_on_device(std::byte* memory, Index bytes) {
  check_cuda(cudaMemsetAsync(memory, 0, bytes, cudaStreamPerThread), "clearing memory");
}

void copy_on_device(std::byte* to, const std::byte* from, Index bytes) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, cudaStreamPerThread), "copying");
}

double time_on_device(const std::function<void()>& enqueue) {
  const auto start = make_event();
  const auto stop = make_event();
  check_cuda(cudaEventRecord(start.get(), cudaStreamPerThread), "timing");
  enqueue();
  check_cuda(cudaEventRecord(stop.get(), cudaStreamPerThread), "timing");
  check_cuda(cudaEventSynchronize(stop.get()), "computing");
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "timing");
  return milliseconds;
}

}  // namespace fovea::gpu
