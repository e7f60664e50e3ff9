#include "core/tensor/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <span>

#include "core/base/error.h"

namespace fovea {
namespace {

// A fixed table of atomics, since a signal handler may neither lock nor allocate.
struct Mapping {
  std::atomic<std::byte*> start;
  std::atomic<std::byte*> stop;
  std::atomic<bool> lost_pages;
  int descriptor;
  struct stat when_mapped;

  bool holds(const void* address) const {
    const std::byte* first = start;
    return first && address >= first && address < stop;
  }
};

std::array<Mapping, 256> mappings;
std::mutex mappings_mutex;
std::size_t mappings_used = 0;  // No later slot has ever held one.
struct sigaction earlier_handler;
const auto kPageBytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));

void on_bus_error(int signal, siginfo_t* info, void* /*context*/) {
  for (Mapping& mapping : mappings) {
    if (!mapping.holds(info->si_addr)) continue;
    // The file now ends before this page, so all the later ones are gone too.
    std::byte* page =
        static_cast<std::byte*>(info->si_addr) - reinterpret_cast<std::uintptr_t>(info->si_addr) % kPageBytes;
    mapping.lost_pages = true;
    if (mmap(page, mapping.stop - page, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
        MAP_FAILED)
      return;
  }
  // Not ours: the instruction runs again and meets the handler from before.
  sigaction(signal, &earlier_handler, nullptr);
}

void guard_mappings() {
  struct sigaction handler {};
  handler.sa_sigaction = on_bus_error;
  handler.sa_flags = SA_SIGINFO;
  struct sigaction current {};
  sigaction(SIGBUS, &handler, &current);
  if (current.sa_sigaction != on_bus_error) earlier_handler = current;
}

}  // namespace

Tensor map_array(std::FILE* file, Index offset, const Spec& spec) {
  std::unique_lock lock(mappings_mutex);
  const auto slot = std::ranges::find_if(mappings, [](const Mapping& mapping) { return !mapping.start; });
  if (slot == mappings.end() || fstat(fileno(file), &slot->when_mapped) != 0) return {};
  const Index bytes = offset + element_count(spec.shape.dims()) * size_of(spec.dtype);
  if (slot->when_mapped.st_size < bytes) return {};
  void* pages = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  if (pages == MAP_FAILED) return {};
  guard_mappings();
  mappings_used = std::max<std::size_t>(mappings_used, slot - mappings.begin() + 1);
  slot->descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
  slot->lost_pages = false;
  slot->stop = static_cast<std::byte*>(pages) + bytes;
  slot->start = static_cast<std::byte*>(pages);
  lock.unlock();
  return Tensor::wrap(spec, {static_cast<std::byte*>(pages) + offset, [slot, pages, bytes](const std::byte*) {
                               const std::scoped_lock releasing(mappings_mutex);
                               slot->start = nullptr;
                               close(slot->descriptor);
                               munmap(pages, bytes);
                             }});
}

void require_intact(const Tensor& tensor, std::string_view culprit) {
  const std::scoped_lock lock(mappings_mutex);
  for (const Mapping& mapping : std::span(mappings).first(mappings_used)) {
    if (!tensor || !mapping.holds(tensor.bytes())) continue;
    const struct stat& then = mapping.when_mapped;
    struct stat now {};
    if (mapping.lost_pages || fstat(mapping.descriptor, &now) != 0 || now.st_size != then.st_size ||
        now.st_mtim.tv_sec != then.st_mtim.tv_sec || now.st_mtim.tv_nsec != then.st_mtim.tv_nsec) {
      refuse(culprit, "its file has been rewritten since it was opened, so the old values are gone");
    }
  }
}

}  // namespace fovea
