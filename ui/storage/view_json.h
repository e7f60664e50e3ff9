#pragma once

#include "ui/document/session.h"
#include "ui/storage/kept_values.h"

// All of a snapshot but its workspace, in a workspace's file.
namespace fovea::ui {

/// Adds "view" and "figure".
void add_view_json(const Snapshot& snapshot, WrittenJson& root);

/// The snapshot has its workspace already.
void read_view(const Field& root, const std::vector<const Backend*>& backends, Snapshot& snapshot);

const Backend& read_backend(const Field& field, const std::vector<const Backend*>& backends);

}  // namespace fovea::ui
