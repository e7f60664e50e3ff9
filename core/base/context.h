#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "core/base/basics.h"

namespace fovea {

class Backend;
class Cache;
class FilesRead;
class JobControl;
class OpenFiles;
struct FileReading;

/// Elements in one chunk of parallel work: enough to hide scheduling, few enough to stay in cache.
inline constexpr Index kChunkElements = Index{1} << 15;

/// How many items of `elements` each make one chunk.
inline Index items_per_chunk(Index elements) {
  return std::max<Index>(1, kChunkElements / std::max<Index>(1, elements));
}

/// How long work goes on once a newer request is waiting.
enum class Patience { none, within_grace, to_the_end };

/// How to compute. Only the backend can change a result, and only by rounding.
struct Context {
  const Backend* backend = nullptr;  ///< Null means `cpu`.
  int threads = 0;                   ///< 0 means one a core.
  JobControl* control = nullptr;
  Cache* cache = nullptr;  ///< For what is worth keeping between calls, such as an image's statistics.
  Patience patience = Patience::within_grace;
  /// Arrays in files are mapped rather than read from this size on; see `core/tensor/mapped_file.h`.
  Index least_mapped_bytes = kMaxIndex;
  bool reports_progress = true;
  std::shared_ptr<const FileReading> reading;  ///< For files that have no header, or two readings.

  FilesRead* files_read = nullptr;  ///< Readers add to it, and writers refuse what is in it.

  OpenFiles* open_files = nullptr;  ///< For a job that loads many tensors from one file.

  int thread_count() const;

  /// Throws Cancelled once the job should stop.
  void check() const;
  /// For work that does not go through `for_chunks`: the share that is done, from 0 to 1.
  void report(double share) const;

  /// For chunks that must run one after another, as reading a stream does.
  Context in_order() const;

  /// For work that the next request would only have to start again.
  Context to_the_end() const;
  /// For one part of a larger job, whose progress is what counts.
  Context unreported() const;
  /// For work that only refines what is already shown.
  Context giving_way_at_once() const;

  /// Calls `work` on consecutive ranges of `grain` items, in parallel. The ranges do not depend on the
  /// thread count. Reports progress, and stops between chunks.
  void for_chunks(Index count, Index grain, const std::function<void(Range)>& work) const;
};

}  // namespace fovea
