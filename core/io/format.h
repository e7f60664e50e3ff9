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
  /// What the file says of the tensor, without reading its values. Optional, and it may refuse.
  std::function<Spec()> spec;
  /// Set, in place of both, for a part of the file that is no tensor: what it is.
  std::string other;
};

/// A tensor that is listed, and refused for this cause.
Entry unreadable_entry(std::string name, const std::string& cause);

/// A reader. Its errors give only the cause; the caller adds the file's name.
struct Format {
  std::string name;
  /// Whether a file that starts so is of this format, sound or not.
  std::function<bool(std::string_view head)> recognises;
  std::function<std::vector<Entry>(const std::filesystem::path&)> open;
  bool is_image = false;
  /// Whether the first values of a headerless dump could pass for this format's start.
  bool is_easily_mistaken = false;
};

Format gzip_format();
Format idx_format();
Format npy_format();
Format old_torch_format();
Format pickle_format();
Format png_format();
Format pnm_format();
Format safetensors_format();
Format table_format();
Format tiff_format();
/// `.npz` and PyTorch's files.
Format zip_format();

/// For formats that need more than the core's libraries. Call it before any file is read.
void add_format(Format format);

/// Told by the file's first bytes; null if they are of no known format.
const Format* format_of(const std::filesystem::path& path);
/// ".npy, PNG or TIFF".
std::string format_names();

/// `open` for a format that holds one tensor.
std::function<std::vector<Entry>(const std::filesystem::path&)> single_entry(
    const std::function<Tensor(const std::filesystem::path&, const Context&)>& load);

}  // namespace fovea
