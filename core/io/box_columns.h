#pragma once

#include <optional>

#include "core/io/table_images.h"
#include "core/tensor/box_notes.h"

namespace fovea {

/// What a table's header and its columns of text say of its boxes; null if it has none. `kept` are the
/// columns that go into the tensor.
std::shared_ptr<const BoxNotes> box_notes_of(const TableHead& head, const std::vector<std::size_t>& kept,
                                             const TableValues& table);

}  // namespace fovea
