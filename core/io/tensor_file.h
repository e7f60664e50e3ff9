#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/io/format.h"
#include "core/io/reading.h"

namespace fovea {

/// The tensors of `FILE`, the one of `FILE:NAME`, or the stack `FILE:NAME.*`. The format is told by content.
struct TensorFile {
  std::filesystem::path path;
  std::vector<Entry> entries;
  Lines set_aside;  ///< Its parts that are no tensors: "epoch (a Python number)".

  /// What loads this entry alone.
  std::string reference(const Entry& entry) const;
};

/// A folder is one batch. The context's `reading` describes a file that has no header.
TensorFile open_tensor_file(const std::string& reference, const Context& context = {});

/// Files of many tensors that stay open, so that each is listed once however many are loaded from it. Their
/// entries are for one thread at a time.
class OpenFiles {
 public:
  struct Listing {
    TensorFile file;
    std::map<std::string, std::size_t> positions;  ///< Of the entries, by name.
  };

  std::shared_ptr<const Listing> listing_of(const std::string& path, const Context& context);

 private:
  std::map<std::string, std::shared_ptr<const Listing>> listings_;
};

/// The part of the context's reading that made a difference to `tensor`, which was loaded from `path`.
FileReading reading_used(const std::filesystem::path& path, const Tensor& tensor, const Context& context);

/// The `FILE` of `FILE:NAME`. Both may hold colons, so it is the longest start that exists.
std::string file_of_reference(const std::string& reference);

/// Whether the text is `FILE` or `FILE:NAME` for a file that exists.
bool names_file(const std::string& text);

/// `FILE`, if it holds one tensor, or `FILE:NAME`.
Tensor load_tensor(const std::string& reference, const Context& context = {});

/// Also takes a literal such as `[[0.1,-0.2]]`, and a pattern such as `@ramp:3,4`.
Tensor tensor_from_argument(const std::string& argument, const Context& context = {});

}  // namespace fovea
