#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/op/op.h"

namespace fovea {

/// A call with its expected result.
struct Recording {
  std::string name;  ///< Also the start of its files' names.
  Call call;
  Tensor output;
  std::string source;
};

/// Adds a case at the end of a suite, or starts the suite. The text of the other cases stays as it is, and
/// the tensors go into a folder beside it. Gives the case's name, which is made unique.
std::string add_to_suite(const std::filesystem::path& suite, Recording recording,
                         const Context& context = {});

/// Writes `suite.json` and its `.npy` files. Refuses to replace a different suite.
void write_suite(const std::filesystem::path& folder, const std::vector<Recording>& recordings,
                 const Context& context = {});

}  // namespace fovea
