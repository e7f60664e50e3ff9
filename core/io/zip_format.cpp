#include <map>

#include "core/io/format.h"
#include "core/io/npy.h"
#include "core/io/reading.h"
#include "core/io/torch.h"
#include "core/io/zip_archive.h"

namespace fovea {
namespace {

// A member whose name NumPy would not find it by is no plain `.npz` entry.
std::vector<Entry> member_entries(const ZipArchive& archive, Index position, const std::string& name,
                                  bool is_plain) {
  std::vector<Entry> entries;
  try {
    entries = npy_entries([=] { return archive.open_member(position); }, name);
  } catch (const Error& error) {
    return {unreadable_entry(name, error.what())};
  }
  if (is_plain && entries.size() == 1) return entries;
  for (Entry& entry : entries)
    entry.load = [load = entry.load](const Context& context) { return with_report(load(context), {}); };
  return entries;
}

std::vector<Entry> zip_entries(const std::filesystem::path& path) {
  constexpr std::string_view kSuffix = ".npy";
  const ZipArchive archive(path);
  const Lines members = archive.member_names();
  if (const auto index = std::ranges::find_if(members, is_torch_index); index != members.end())
    return torch_entries(archive, *index);
  std::map<std::string, int> uses;
  for (const std::string& member : members) ++uses[member];
  std::vector<Entry> entries;
  for (Index i = 0; i < std::ssize(members); ++i) {
    const std::string& member = members[i];
    if (lower_case(member).ends_with(kSuffix)) {
      const bool is_plain = member.ends_with(kSuffix) && uses[member] == 1;
      std::ranges::move(
          member_entries(archive, i, member.substr(0, member.size() - kSuffix.size()), is_plain),
          std::back_inserter(entries));
    } else if (!member.ends_with('/')) {
      entries.push_back({.name = member, .other = "not a .npy file"});
    }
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
