#include "core/io/format.h"
#include "core/io/npy.h"
#include "core/io/zip_archive.h"

namespace fovea {

Format npz_format() {
  return {".npz",
          [](std::string_view head) { return head.starts_with("PK\3\4") || head.starts_with("PK\5\6"); },
          [](const std::filesystem::path& path) {
            constexpr std::string_view kSuffix = ".npy";
            const ZipArchive archive(path);
            std::vector<Entry> entries;
            for (const std::string& member : archive.member_names()) {
              if (!member.ends_with(kSuffix)) continue;
              entries.push_back({member.substr(0, member.size() - kSuffix.size()),
                                 [archive, member](const Context& context) {
                                   return read_npy(*archive.open_member(member), context);
                                 }});
            }
            return entries;
          }};
}

}  // namespace fovea
