#pragma once

#include <filesystem>

#include "core/base/text.h"
#include "core/io/format.h"

namespace fovea {

/// Whether the name ends as an image file's does.
bool is_image_name(std::string_view name);

/// Whether the file is an image by its content or, if that is damaged, by its name.
bool is_image_file(const std::filesystem::path& path);

/// A folder's images, or its `.npy` files if those are more, with 2.png before 10.png. Hidden files are left
/// out.
Lines batch_files(const std::filesystem::path& folder);

/// Every file of a folder that is of a known format, in the same order.
Lines tensor_files_in(const std::filesystem::path& folder);

/// Those files as one batch, and what the folder holds besides.
std::vector<Entry> folder_entries(const std::filesystem::path& folder);

/// Joins images along their first axis, and stacks other tensors along a new one. All must be alike.
Tensor load_batch(const Lines& files, const Context& context);

/// For each list among a file's entries, such as `steps.0` and `steps.1`, an entry `steps.*` that stacks it.
std::vector<Entry> stacked_lists(const std::vector<Entry>& entries);
/// The name of the stack that an entry would be part of; empty if it is in no list.
std::string stack_name(const std::string& entry);

}  // namespace fovea
