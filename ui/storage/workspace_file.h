#pragma once

#include <filesystem>

#include "ui/document/session.h"
#include "ui/storage/migration.h"

namespace fovea::ui {

/// By its name, or by how it starts.
bool is_workspace_file(const std::filesystem::path& path);

/// A workspace's own file, as it was when it was last read or written.
struct KnownFile {
  std::filesystem::path path;  ///< Empty for a workspace that has none.
  std::optional<FileStamp> stamp;
};

/// Takes its name only once it is complete. A copy kept for recovery says which file it `stands_for`, and has
/// no fingerprint of a source so large that reading it all would disturb the user.
void write_workspace(const Snapshot& snapshot, const std::filesystem::path& path, const Context& context,
                     const std::optional<KnownFile>& stands_for = std::nullopt);

struct OpenedWorkspace {
  Snapshot snapshot;
  Lines changed;     ///< The names of the sources whose values are not those that were saved.
  Lines unreadable;  ///< Why each missing source could not be read.
  OldReadings old_readings;
  KnownFile file;  ///< Stamped before it was read.
  KnownFile stands_for;
};

/// Refuses a damaged file and one from a newer version. A source that cannot be read is marked as missing.
OpenedWorkspace read_workspace(const std::filesystem::path& path, const std::vector<const Backend*>& backends,
                               const Context& context);

/// A missing tensor read from its origin, or from another. `same` tells whether its values are those that
/// were saved.
struct Relinked {
  LoadedTensor loaded;
  bool same = false;
};
Relinked relink(LoadedTensor missing, const FileOrigin& origin, const Context& context);

/// The origin with its files in another folder.
FileOrigin moved_to(const std::filesystem::path& folder, FileOrigin origin);

}  // namespace fovea::ui
