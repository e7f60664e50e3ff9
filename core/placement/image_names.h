#pragma once

#include "core/base/text.h"
#include "core/tensor/tensor.h"

// Matching the images that a table names with the files of a batch.
namespace fovea {

/// Whether each is called by a number alone, such as 000139.jpg.
bool are_numbered(const FileNames& files);
/// Where each name is among the files, with or without its folder and extension. Refuses one that fits no
/// file, or several, naming `culprit`.
Dims positions_of_names(const Lines& names, bool are_numbers, const FileNames& files,
                        std::string_view culprit);

}  // namespace fovea
