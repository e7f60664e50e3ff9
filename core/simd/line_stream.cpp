#include "core/simd/line_stream.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/line_stream.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include "core/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fovea::simd::HWY_NAMESPACE {

void stream_lines_kernel(const std::byte* lines, Index bytes, std::byte* out, const std::byte* next) {
  const hn::CappedTag<std::uint8_t, LineStream::kLineBytes> tag;
  const auto* from = reinterpret_cast<const std::uint8_t*>(lines);
  auto* to = reinterpret_cast<std::uint8_t*>(out);
  for (Index line = 0; line < bytes; line += LineStream::kLineBytes) {
    __builtin_prefetch(next + line, 0, 2);
    for (Index i = 0; i < LineStream::kLineBytes; i += hn::MaxLanes(tag))
      hn::Stream(hn::LoadU(tag, from + line + i), tag, to + line + i);
  }
}

}  // namespace fovea::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea::simd {

HWY_EXPORT(stream_lines_kernel);

LineStream::LineStream(std::byte* out)
    : skipped_(static_cast<Index>(reinterpret_cast<std::uintptr_t>(out) % kLineBytes)),
      held_(skipped_),
      out_(out) {}

void copy_with(Stores stores, const std::byte* from, Index bytes, std::byte* to) {
  if (stores == Stores::cached) return void(std::memcpy(to, from, bytes));
  constexpr Index kLine = LineStream::kLineBytes;
  const Index lead = std::min(bytes, static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % kLine));
  const Index stop = bytes - (bytes - lead) % kLine;
  std::memcpy(to, from, lead);
  HWY_DYNAMIC_DISPATCH(stream_lines_kernel)(from + lead, stop - lead, to + lead, from + 2048);
  std::memcpy(to + stop, from + stop, bytes - stop);
  hwy::FlushStream();
}

LineStream::~LineStream() {
  std::memcpy(out_, &buffer_[skipped_], held_ - skipped_);
  hwy::FlushStream();
}

void LineStream::advance(Index bytes, const std::byte* next) {
  held_ += bytes;
  const Index whole = held_ - held_ % kLineBytes;
  if (whole == 0) return;
  // A line that the output shares with what comes before it is stored in the usual way.
  const Index shared = skipped_ > 0 ? kLineBytes : 0;
  if (shared > 0) std::memcpy(out_, &buffer_[skipped_], shared - skipped_);
  HWY_DYNAMIC_DISPATCH(stream_lines_kernel)
  (&buffer_[shared], whole - shared, out_ + (shared - skipped_), next);
  out_ += whole - skipped_;
  skipped_ = 0;
  held_ -= whole;
  if (held_ > 0) std::memcpy(buffer_.data(), &buffer_[whole], kLineBytes);
}

}  // namespace fovea::simd
#endif
