#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>
#include "gpu/runtime/cuda_check.h"
#include "gpu/runtime/device.h"

namespace fovea::gpu {

// The driver passes ordinary memory through a pinned buffer on one thread, which is several times slower than
// the bus. So for a large tensor several threads do that, each for its own pieces.
namespace {

constexpr Index kPieceBytes = Index{4} << 20;
constexpr Index kLeastPieces = 4;
constexpr int kMostThreads = 8;

// Pinning is slow, so a buffer is kept for the next piece.
class PinnedBuffer {
 public:
  PinnedBuffer() {
    const std::scoped_lock lock(spare().mutex);
    if (spare().buffers.empty()) {
      check_cuda(cudaMallocHost(&bytes_, kPieceBytes), "pinning host memory");
    } else {
      bytes_ = spare().buffers.back();
      spare().buffers.pop_back();
    }
  }
  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;
  ~PinnedBuffer() {
    const std::scoped_lock lock(spare().mutex);
    spare().buffers.push_back(bytes_);
  }

  void* bytes() const { return bytes_; }

 private:
  struct Spare {
    std::mutex mutex;
    std::vector<void*> buffers;
  };

  // Never destroyed, since a worker may outlive the statics.
  static Spare& spare() {
    static auto* const kSpare = new Spare;
    return *kSpare;
  }

  void* bytes_ = nullptr;
};

void copy_and_wait(void* to, const void* from, Index bytes, cudaMemcpyKind kind) {
  const char* doing = kind == cudaMemcpyHostToDevice ? "uploading" : "computing";
  check_cuda(cudaMemcpyAsync(to, from, bytes, kind, cudaStreamPerThread), doing);
  check_cuda(cudaStreamSynchronize(cudaStreamPerThread), doing);
}

void transfer(std::byte* to, const std::byte* from, Index bytes, cudaMemcpyKind kind,
              const Context& context) {
  if (bytes < kLeastPieces * kPieceBytes || context.thread_count() == 1)
    return copy_and_wait(to, from, bytes, kind);
  // The workers' streams know nothing of what this one has queued, even of the allocation.
  finish_queued_work();
  Context workers = context.unreported();
  workers.threads = std::min(context.thread_count(), kMostThreads);
  workers.for_chunks(bytes, kPieceBytes, [&](Range piece) {
    const PinnedBuffer pinned;
    if (kind == cudaMemcpyHostToDevice) {
      std::memcpy(pinned.bytes(), from + piece.start, piece.size());
      copy_and_wait(to + piece.start, pinned.bytes(), piece.size(), kind);
    } else {
      copy_and_wait(pinned.bytes(), from + piece.start, piece.size(), kind);
      std::memcpy(to + piece.start, pinned.bytes(), piece.size());
    }
  });
}

}  // namespace

void upload(std::byte* to, const std::byte* from, Index bytes, const Context& context) {
  transfer(to, from, bytes, cudaMemcpyHostToDevice, context);
}

void download(std::byte* to, const std::byte* from, Index bytes, const Context& context) {
  transfer(to, from, bytes, cudaMemcpyDeviceToHost, context);
}

}  // namespace fovea::gpu
