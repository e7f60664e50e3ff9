#pragma once

#include "core/engine/workspace.h"
#include "core/io/format.h"
#include "ui/dialogs/reading_dialog.h"

// What opening some files gives. All of it runs on a worker.
namespace fovea::ui {

/// The tensors of a file that has too many to load unasked.
struct Catalogue {
  std::string path;
  std::vector<Entry> entries;  ///< For one thread at a time.
  Lines details;               ///< The type and shape of each, or why it cannot be read.
};

struct Loaded {
  std::vector<LoadedTensor> tensors;
  Lines failures;
  std::optional<Catalogue> catalogue;
  std::vector<std::pair<std::string, Index>> headerless;  ///< With their sizes in bytes.
  Lines workspaces;
  std::vector<Doubtful> doubtful;
  Lines set_aside;  ///< One line a file or tensor.
};

/// Two images are most often a pair to compare, so it takes three of one size to make a batch unasked.
enum class Joining { three_or_more, always, never };

/// Each is a file, `FILE:NAME`, a folder, a literal or a pattern. The context may describe headerless files.
Loaded load_references(const Lines& references, Joining joining, const Context& context);

/// The one tensor of a file, or the first of several that is shaped as places are.
Loaded load_locations(const std::string& reference, const Context& context);

/// A table or a list.
Loaded load_pasted(const std::string& text, const Context& context);

}  // namespace fovea::ui
