#pragma once

#include <filesystem>

#include "core/engine/workspace.h"
#include "ui/storage/kept_values.h"

// A workspace's tensors and steps in its file. Paths are relative to the file's `folder`.
namespace fovea::ui {

/// `fingerprint` may be empty, and means nothing for a tensor that has no file.
WrittenJson tensor_json(const LoadedTensor& loaded, const std::filesystem::path& folder,
                        const std::string& fingerprint);
WrittenJson step_json(const Step& step, const StepPlan& plan);

/// Reads no source: each is left as missing. Every parameter is set.
Workspace read_nodes(const Field& root, const std::filesystem::path& folder);

/// Lets the parameters that the user never set follow the others again, where that changes no value.
void release_defaults(const Field& root, Workspace& workspace);

NodeId read_node_id(const Field& field, const Workspace& workspace);
Arguments read_arguments(const Field& field, const Op& op);

}  // namespace fovea::ui
