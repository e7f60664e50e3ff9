#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "core/base/basics.h"

// A device made of host memory, for tests only. It runs one thread at a time in shuffled order, and checks
// every access. It knows nothing of speed.
namespace fovea::gpu::sim {

/// A kernel broke a rule. Not a fovea::Error, so that no test can take it for a refusal.
class Fault : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

struct Settings {
  /// Few, so that kernels must loop over their work.
  Index most_blocks = 3;
  Index most_narrow_offset = Index{1} << 30;
  Index memory_bytes = kMaxIndex;
  bool times_out = false;  ///< As under a display's watchdog.
  /// If not 0, only this many blocks at the end of each grid run, and unwritten memory reads as 0. That lets
  /// a test reach the far end of tensors that it could not afford to fill.
  Index last_blocks_only = 0;
};

Settings& settings();

struct Traffic {
  Index uploaded_bytes = 0;
  Index launches = 0;
  Index finished_launches = 0;  ///< How many there had been when the host last waited without a copy.
  Index held_bytes = 0;
  Index pooled_bytes = 0;  ///< Freed since the pool was last emptied.
};

Traffic& traffic();

inline constexpr int kNoThread = -1;
int& running_thread();

[[noreturn]] void report(const std::string& fault);

/// In range, aligned, written before it is read, written once only, and free of races.
void check_read(const void* address, Index bytes, Index alignment);
void check_write(const void* address, Index bytes, Index alignment);
/// An atomic update, which any number of threads may make of a value that was there before.
void check_update(const void* address, Index bytes);

/// Gives the blocks in the order to run them.
std::vector<Index> start_launch(Index blocks);
void start_block(const void* shared, Index bytes);
const std::vector<int>& shuffled_threads(int count);
void require_whole_block();
void pass_barrier();

}  // namespace fovea::gpu::sim
