#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// One tensor of a file, not yet read. The name is empty in a format that holds only one.
struct Entry {
  std::string name;
  std::function<Tensor(const Context&)> load;
};

/// A reader. Its errors give only the cause; the caller adds the file's name.
struct Format {
  std::string name;
  /// Whether a file that starts so is of this format, sound or not.
  std::function<bool(std::string_view head)> recognises;
  std::function<std::vector<Entry>(const std::filesystem::path&)> open;
};

Format npy_format();
Format npz_format();
Format png_format();

/// For formats that need more than the core's libraries. Call it before any file is read.
void add_format(Format format);

/// `open` for a format that holds one tensor.
std::function<std::vector<Entry>(const std::filesystem::path&)> single_entry(
    const std::function<Tensor(const std::filesystem::path&, const Context&)>& load);

}  // namespace fovea
