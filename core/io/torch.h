#pragma once

#include "core/io/format.h"
#include "core/io/zip_archive.h"

namespace fovea {

/// Whether a zip file's member is the pickle that `torch.save` writes.
bool is_torch_index(const std::string& member);

std::vector<Entry> torch_entries(const ZipArchive& archive, const std::string& index);

}  // namespace fovea
