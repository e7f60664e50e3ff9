#pragma once

#include <array>

#include "core/base/basics.h"
#include "core/simd/stores.h"

namespace fovea::simd {

/// Writes consecutive bytes past the cache. They are put together in a small buffer and leave it as whole
/// lines, since streaming part of a line costs more than it saves.
class LineStream {
 public:
  static constexpr Index kLineBytes = 64;
  static constexpr Index kRoomBytes = 1024;

  explicit LineStream(std::byte* out);
  /// Writes what is left, and makes all of it visible to other threads.
  ~LineStream();
  LineStream(const LineStream&) = delete;
  LineStream& operator=(const LineStream&) = delete;

  /// Where up to kRoomBytes can be put.
  std::byte* room() { return buffer_.data() + held_; }
  /// Takes that many from the room, and meanwhile fetches as many from `next`.
  void advance(Index bytes, const std::byte* next);

 private:
  alignas(kLineBytes) std::array<std::byte, kRoomBytes + 2 * kLineBytes> buffer_{};
  Index skipped_;  ///< The bytes of the first line that lie before the output.
  Index held_;
  std::byte* out_;  ///< Where the first byte after those belongs.
};

void copy_with(Stores stores, const std::byte* from, Index bytes, std::byte* to);

}  // namespace fovea::simd
