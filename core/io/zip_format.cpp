#include "core/io/format.h"
#include "core/io/npy.h"
#include "core/io/torch.h"
#include "core/io/zip_archive.h"

namespace fovea {
namespace {

std::vector<Entry> zip_entries(const std::filesystem::path& path) {
  constexpr std::string_view kSuffix = ".npy";
  const ZipArchive archive(path);
  std::vector<Entry> entries;
  for (const std::string& member : archive.member_names()) {
    if (is_torch_index(member)) return torch_entries(archive, member);
    if (!member.ends_with(kSuffix)) continue;
    entries.push_back(
        {member.substr(0, member.size() - kSuffix.size()),
         [=](const Context& context) { return read_npy(*archive.open_member(member), context); },
         [=] { return read_npy_header(*archive.open_member(member)).spec(); }});
  }
  return entries;
}

}  // namespace

Format zip_format() {
  return {".npz, PyTorch",
          [](std::string_view head) { return head.starts_with("PK\3\4") || head.starts_with("PK\5\6"); },
          zip_entries};
}

}  // namespace fovea
