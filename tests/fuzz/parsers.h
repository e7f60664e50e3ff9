#pragma once

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <map>

#include "core/base/error.h"
#include "core/io/box_text.h"
#include "core/io/format.h"
#include "core/io/label_list.h"
#include "core/io/literal.h"
#include "core/io/orientation.h"
#include "core/io/reading.h"
#include "core/io/streams.h"
#include "core/io/table.h"
#include "core/ops/glue/glue.h"
#include "core/placement/locations.h"
#include "core/tensor/pattern.h"

// Each parser as a function of bytes, for libFuzzer and for the quick mutation test. Whatever the bytes, it
// must return or throw Error.
namespace fovea::test {

/// Bytes in memory that have a path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) {
    if (write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes)) std::abort();
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_ = memfd_create("input", MFD_CLOEXEC);
};

inline void read_every_entry(const Format& format, std::string_view bytes) {
  if (!format.recognises(bytes.substr(0, 512))) return;
  const MemoryFile file(bytes);
  const std::vector<Entry> entries = format.open(file.path());
  for (std::size_t i = 0; i < std::min<std::size_t>(entries.size(), 16); ++i) {
    if (!entries[i].other.empty()) continue;
    try {
      const Tensor tensor = entries[i].load({.threads = 1});
      if (entries[i].spec && entries[i].spec().shape != tensor.spec().shape) std::abort();
      if (tensor.size() > 0) tensor.flat_at(tensor.size() - 1).text();
      if (tensor.spec().table) read_places(tensor, {}, Placing());
    } catch (const Error&) {
      // The other entries must still be safe to read.
    }
  }
}

/// Mends a PNG's checksums, so that a mutation gets as far as the frames.
inline std::string with_sound_checksums(std::string png) {
  for (std::size_t at = 8; at + 12 <= png.size();) {
    std::uint32_t length = 0;
    std::memcpy(&length, &png[at], 4);
    length = __builtin_bswap32(length);
    if (length > png.size() - at - 12) break;
    const std::uint32_t checksum =
        __builtin_bswap32(crc32(0, reinterpret_cast<const Bytef*>(&png[at + 4]), length + 4));
    std::memcpy(&png[at + 8 + length], &checksum, 4);
    at += length + 12;
  }
  return png;
}

/// Answers each doubt, in a way that the text's length picks.
inline void read_answered_table(std::string_view text) {
  Choices choices;
  std::size_t doubts = 0;
  for (std::size_t pick = text.size();; pick /= 2) {
    try {
      const Tensor table = parse_table(text, with_reading({}, {{}, choices}));
      if (table.spec().table) read_places(table, {}, Placing());
      return;
    } catch (const Doubt& doubt) {
      if (++doubts > 2 * reading_choices().size()) throw;
      choices[doubt.choice] = doubt.answers[pick % doubt.answers.size()];
    }
  }
}

using Parser = std::function<void(std::string_view)>;

/// By the name of its fuzzer.
inline std::map<std::string, Parser> core_parsers() {
  const auto reading = [](const Format& format) { return std::bind_front(read_every_entry, format); };
  return {
      {"answered_table", read_answered_table},
      {"apng",
       [](std::string_view bytes) {
         read_every_entry(png_format(), with_sound_checksums(std::string(bytes)));
       }},
      {"box_text", parse_box_text},
      {"exif", exif_orientation},
      {"index",
       [](std::string_view text) {
         slice(make_pattern({PatternKind::ramp, {2, 3, 4, 5}}), {std::string(text)});
       }},
      {"labels", [](std::string_view text) { parse_label_table(text, "labels"); }},
      {"png", reading(png_format())},
      {"gzip", reading(gzip_format())},
      {"idx", reading(idx_format())},
      {"npy", reading(npy_format())},
      {"pnm", reading(pnm_format())},
      {"safetensors", reading(safetensors_format())},
      {"table", reading(table_format())},
      {"tiff", reading(tiff_format())},
      {"literal",
       [](std::string_view text) { text.size() % 2 == 0 ? parse_literal(text) : parse_pasted_text(text); }},
      {"pickle", reading(pickle_format())},
      // The old format has no checksum, so a mutation there gets as far as the strides.
      {"torch", [](std::string_view bytes) {
         read_every_entry(bytes.starts_with("PK") ? zip_format() : old_torch_format(), bytes);
       }}};
}

}  // namespace fovea::test
