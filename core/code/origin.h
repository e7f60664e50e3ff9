#pragma once

#include <optional>
#include <string>

#include "core/engine/workspace.h"

namespace fovea {

/// How code can get hold of one input. Exactly one of `step`, `pattern`, `literal` and `path` is set.
struct Origin {
  NodeId step = 0;
  std::optional<Pattern> pattern;
  Tensor literal;
  std::string path;
  std::string entry;         ///< The tensor's name within the file, if it has one.
  bool must_export = false;  ///< The file does not exist yet.

  std::string reference() const { return entry.empty() ? path : path + ":" + entry; }
};

/// Nothing for an input that is left out.
std::optional<Origin> origin_of(const Workspace& workspace, const Step& step, const Signature& signature,
                                int input);

/// Where the command writes a step that a later one reads.
std::string step_file(const Workspace& workspace, NodeId step);

/// A string literal that C++ and Python read alike.
std::string quoted_string(std::string_view text);

std::string python_snippet(const Workspace& workspace, const Step& step, const Signature& signature,
                           Framework framework);

}  // namespace fovea
