#include "core/io/format.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/streams.h"

namespace fovea {
namespace {

// Any text passes for a table, so that comes last.
std::vector<Format>& known_formats() {
  static std::vector<Format> all = {npy_format(),    zip_format(),  old_torch_format(),   png_format(),
                                    tiff_format(),   gzip_format(), safetensors_format(), idx_format(),
                                    pickle_format(), pnm_format(),  table_format()};
  return all;
}

}  // namespace

Entry unreadable_entry(std::string name, const std::string& cause) {
  return {std::move(name), [cause](const Context&) -> Tensor { fail("{}", cause); },
          [cause]() -> Spec { fail("{}", cause); }};
}

void add_format(Format format) { known_formats().insert(known_formats().end() - 1, std::move(format)); }

const Format* format_of(const std::filesystem::path& path) {
  constexpr Index kHeadBytes = 512;
  constexpr Index kBytesOfSecondLook = 1 << 16;
  FileSource source(path);
  if (source.remaining() == 0) fail("the file is empty");
  std::string head = source.read_text(std::min(source.remaining(), kHeadBytes));
  const auto found =
      std::ranges::find_if(known_formats(), [&](const Format& format) { return format.recognises(head); });
  if (found == known_formats().end()) return nullptr;
  // A file that is named as a table is one, and its damage is best reported by line.
  const Lines tables = {".csv", ".tsv", ".txt"};
  if (!found->is_easily_mistaken || std::ranges::count(tables, extension_of(path)) > 0) return &*found;
  head += source.read_text(std::min(source.remaining(), kBytesOfSecondLook));
  return found->recognises(head) ? &*found : nullptr;
}

std::string format_names() {
  Lines names;
  for (const Format& format : known_formats()) {
    if (!format.name.empty()) names.push_back(format.name);
  }
  return one_of(names);
}

std::function<std::vector<Entry>(const std::filesystem::path&)> single_entry(
    const std::function<Tensor(const std::filesystem::path&, const Context&)>& load) {
  return [load](const std::filesystem::path& path) {
    return std::vector{Entry{"", std::bind_front(load, path)}};
  };
}

}  // namespace fovea
