#pragma once

#include <filesystem>

#include "core/base/context.h"
#include "core/tensor/tensor.h"

namespace fovea {

/// Describes a headerless dump, whose values are in C order.
struct RawLayout {
  DType dtype = DType::float32;
  Dims dims;  ///< One may be -1, for as many as the file holds.
  Index offset = 0;
  bool big_endian = false;

  /// From text as people type it. Refusals name `raw-dtype`, `raw-shape` or `raw-offset`.
  static RawLayout parse(std::string_view dtype, std::string_view shape, std::string_view offset,
                         bool big_endian);
  /// The shape in a file of this size; nothing unless the values fill it exactly.
  std::optional<Dims> dims_in(Index file_bytes) const;
  bool operator==(const RawLayout&) const = default;
};

Tensor read_raw(const std::filesystem::path& path, const RawLayout& layout, const Context& context);

}  // namespace fovea
