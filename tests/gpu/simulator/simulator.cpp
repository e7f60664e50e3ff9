#include "tests/gpu/simulator/simulator.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <utility>

#include "gpu/runtime/device.h"
#include "gpu/runtime/device_errors.h"

namespace fovea::gpu {
namespace sim {
namespace {

struct Allocation {
  std::byte* start;
  Index bytes;
  // For each byte: 0, or one of two marks that tell the running launch from the earlier ones.
  std::uint8_t* written;
};

// Who touched a byte of shared memory since the last barrier.
struct SharedByte {
  bool holds_value = false;
  Index epoch = -1;
  int writer = kNoThread;
  int reader = kNoThread;
};
constexpr int kSeveralThreads = -2;

struct State {
  std::map<const std::byte*, Allocation> allocations;
  const std::byte* shared = nullptr;
  std::vector<SharedByte> shared_bytes;
  Index epoch = 0;
  std::mt19937 random{1};
};

State& state() {
  static auto* const kState = new State;
  return *kState;
}

// Pages come only when they are touched, so tensors past 2^31 elements cost nothing.
std::byte* reserve(Index bytes) {
  void* pages =
      mmap(nullptr, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(pages);
}

std::uint8_t launch_mark() { return static_cast<std::uint8_t>(2 + traffic().launches % 254); }

std::uint8_t* marks_of(const void* address, Index bytes) {
  const auto* at = static_cast<const std::byte*>(address);
  auto& allocations = state().allocations;
  const auto after = allocations.upper_bound(at);
  if (after != allocations.begin()) {
    const Allocation& allocation = std::prev(after)->second;
    if (at + bytes <= allocation.start + allocation.bytes)
      return allocation.written + (at - allocation.start);
  }
  report("an access is out of range");
}

// False if the address is not in shared memory.
bool check_shared(const void* address, Index bytes, bool writes) {
  State& s = state();
  const auto offset = reinterpret_cast<std::intptr_t>(address) - reinterpret_cast<std::intptr_t>(s.shared);
  if (offset < 0 || offset + bytes > std::ssize(s.shared_bytes)) return false;
  const int thread = running_thread();
  for (Index i = offset; i < offset + bytes; ++i) {
    SharedByte& byte = s.shared_bytes[i];
    if (byte.epoch != s.epoch) byte = {byte.holds_value, s.epoch};
    const auto by_another = [&](int who) { return who != kNoThread && who != thread; };
    if (by_another(byte.writer) || (writes && by_another(byte.reader)))
      report("two threads race in shared memory");
    if (!writes && !byte.holds_value) report("shared memory is read before it is written");
    byte.holds_value = true;
    (writes ? byte.writer : byte.reader) = !writes && by_another(byte.reader) ? kSeveralThreads : thread;
  }
  return true;
}

void check_access(const void* address, Index alignment) {
  if (running_thread() == kNoThread) report("memory is touched outside `each`");
  if (reinterpret_cast<std::uintptr_t>(address) % alignment != 0) report("an access is misaligned");
}

}  // namespace

Settings& settings() {
  static Settings current;
  return current;
}

Traffic& traffic() {
  static Traffic counted;
  return counted;
}

int& running_thread() {
  static int thread = kNoThread;
  return thread;
}

void report(const std::string& fault) {
  running_thread() = kNoThread;
  throw Fault(fault);
}

void check_read(const void* address, Index bytes, Index alignment) {
  check_access(address, alignment);
  if (check_shared(address, bytes, false)) return;
  const std::uint8_t* marks = marks_of(address, bytes);
  for (Index i = 0; i < bytes; ++i) {
    if (marks[i] == launch_mark())
      report("a kernel reads what it writes, which other blocks may not have done yet");
    if (marks[i] == 0 && settings().last_blocks_only == 0) report("memory is read before it is written");
  }
}

void check_write(const void* address, Index bytes, Index alignment) {
  check_access(address, alignment);
  if (check_shared(address, bytes, true)) return;
  std::uint8_t* marks = marks_of(address, bytes);
  for (Index i = 0; i < bytes; ++i) {
    if (std::exchange(marks[i], launch_mark()) != 0) report("memory is written twice");
  }
}

void check_update(const void* address, Index bytes) {
  check_access(address, bytes);
  std::uint8_t* marks = marks_of(address, bytes);
  for (Index i = 0; i < bytes; ++i) {
    if (std::exchange(marks[i], launch_mark()) == 0) report("memory is updated before it is written");
  }
}

std::vector<Index> start_launch(Index blocks) {
  if (blocks < 1 || blocks > std::numeric_limits<int>::max()) report("the grid's size is impossible");
  // The mark of 254 launches ago is about to come round again.
  if (++traffic().launches % 127 == 0 && settings().last_blocks_only == 0) {
    for (auto& [start, allocation] : state().allocations) {
      std::replace_if(
          allocation.written, allocation.written + allocation.bytes,
          [](std::uint8_t mark) { return mark > 1; }, 1);
    }
  }
  std::vector<Index> order(settings().last_blocks_only > 0 ? std::min(blocks, settings().last_blocks_only)
                                                           : blocks);
  std::iota(order.begin(), order.end(), blocks - std::ssize(order));
  std::ranges::shuffle(order, state().random);
  return order;
}

void start_block(const void* shared, Index bytes) {
  state().shared = static_cast<const std::byte*>(shared);
  state().shared_bytes.assign(bytes, {});
}

const std::vector<int>& shuffled_threads(int count) {
  require_whole_block();
  constexpr std::size_t kOrders = 7;
  static std::map<int, std::vector<std::vector<int>>> orders;
  auto& known = orders[count];
  while (known.size() < kOrders) {
    std::vector<int>& order = known.emplace_back(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, state().random);
  }
  return known[state().random() % kOrders];
}

void require_whole_block() {
  if (running_thread() != kNoThread) report("a step for the whole block runs inside `each`");
}

void pass_barrier() {
  require_whole_block();
  ++state().epoch;
}

}  // namespace sim

std::string device_name() { return "simulated grid"; }

const DeviceFacts& device_facts() {
  static const DeviceFacts kFacts{"the host, one thread at a time"};
  return kFacts;
}

Index most_blocks() { return sim::settings().most_blocks; }
Index most_narrow_offset() { return sim::settings().most_narrow_offset; }

DeviceMemory device_allocate(Index bytes) {
  if (bytes > sim::settings().memory_bytes - sim::traffic().held_bytes)
    throw OutOfDeviceMemory("the simulated grid ran out of memory");
  const sim::Allocation allocation{sim::reserve(bytes), bytes,
                                   reinterpret_cast<std::uint8_t*>(sim::reserve(bytes))};
  sim::state().allocations[allocation.start] = allocation;
  sim::traffic().held_bytes += bytes;
  return {allocation.start, [allocation](std::byte* start) {
            sim::state().allocations.erase(start);
            sim::traffic().held_bytes -= allocation.bytes;
            sim::traffic().pooled_bytes += allocation.bytes;
            munmap(start, allocation.bytes + 1);
            munmap(allocation.written, allocation.bytes + 1);
          }};
}

void empty_device_pool() { sim::traffic().pooled_bytes = 0; }

void clear_on_device(std::byte* memory, Index bytes) {
  std::fill_n(sim::marks_of(memory, bytes), bytes, 1);
  std::memset(memory, 0, bytes);
}

void upload(std::byte* to, const std::byte* from, Index bytes, const Context& /*context*/) {
  std::fill_n(sim::marks_of(to, bytes), bytes, 1);
  std::memcpy(to, from, bytes);
  sim::traffic().uploaded_bytes += bytes;
}

void download(std::byte* to, const std::byte* from, Index bytes, const Context& /*context*/) {
  if (sim::settings().times_out) throw DeviceLost("the launch timed out");
  const std::uint8_t* marks = sim::marks_of(from, bytes);
  if (std::find(marks, marks + bytes, 0) != marks + bytes)
    sim::report("part of the output was never written");
  std::memcpy(to, from, bytes);
}

void finish_queued_work() { sim::traffic().finished_launches = sim::traffic().launches; }

void copy_on_device(std::byte* /*to*/, const std::byte* /*from*/, Index /*bytes*/) {
  sim::report("the simulated grid times nothing");
}
double time_on_device(const std::function<void()>& /*enqueue*/) {
  sim::report("the simulated grid times nothing");
}

}  // namespace fovea::gpu
