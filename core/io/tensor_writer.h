#pragma once

#include <filesystem>

#include "core/base/context.h"
#include "core/render/sheet.h"

namespace fovea {

struct SaveOptions {
  /// The values that become black and white in a PNG.
  std::optional<std::pair<double, double>> range;
  /// 8 or 16, for a PNG; 0 means 16 for uint16 and otherwise 8.
  int bits = 0;
  /// One file an image, named by `numbered_path`, in place of one for all.
  bool numbered = false;
  /// Whether numbered files may replace existing ones.
  bool replaces = true;
};

/// Reads `LO,HI`.
std::pair<double, double> parse_range(std::string_view text);

/// Refuses a name whose extension is no format that can be written, and options that the format has no use
/// for.
void require_writable_format(const std::filesystem::path& path, const SaveOptions& options = {});

/// Writes `.npy`, `.tif` or `.csv` with exact values, or `.png`. A failure leaves existing files as they
/// were.
void save_tensor(const Tensor& tensor, const std::filesystem::path& path, const SaveOptions& options = {},
                 const Context& context = {});

}  // namespace fovea
