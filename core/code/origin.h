#pragma once

#include <optional>
#include <string>

#include "core/engine/workspace.h"

namespace fovea {

/// How code can get hold of one input. Exactly one of `step`, `pattern`, `literal` and `file` is set.
struct Origin {
  NodeId step = 0;
  std::optional<Pattern> pattern;
  Tensor literal;
  FileOrigin file;
  ReadReport report;
  bool must_export = false;  ///< The file does not exist yet.

  /// `FILE` or `FILE:NAME`, for one file.
  std::string reference() const {
    return file.entry.empty() ? file.paths[0] : file.paths[0] + ":" + file.entry;
  }
  /// Whether that alone gives the values, with no flag.
  bool is_plain_file() const { return file.paths.size() == 1 && file.reading == FileReading(); }
  /// What `fovea convert` takes to load the file or pattern.
  Lines convert_arguments() const;
  std::string convert_command(const std::string& output) const;
};

/// Nothing for an input that is left out.
std::optional<Origin> origin_of(const Workspace& workspace, const Step& step, const Signature& signature,
                                int input);

/// `STEM.npy`, changed if need be so that writing it harms none of the workspace's sources.
std::string free_file_name(const Workspace& workspace, std::string stem);

/// The step and those that it needs, earliest first.
std::vector<const Step*> steps_for(const Workspace& workspace, NodeId step);

/// Where the command writes a step that a later one reads.
std::string step_file(const Workspace& workspace, NodeId step);

/// A string literal that C++ and Python read alike; for bytes that are not UTF-8, Python needs a `b` before
/// it.
std::string quoted_string(std::string_view text);

}  // namespace fovea
