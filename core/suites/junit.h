#pragma once

#include <filesystem>
#include <string>
#include <vector>
#include "core/base/context.h"

namespace fovea {

struct CaseOutcome {
  std::string group;  ///< The suite, with the backend where several ran.
  std::string name;
  std::string fault;  ///< Empty for a pass.
  double seconds = 0;
};

/// JUnit XML, with one `testsuite` for each run of outcomes in the same group.
std::string junit_report(const std::vector<CaseOutcome>& outcomes);

/// Refuses a path that holds data. `--junit suite.json` is an easy slip, since suites are optional.
void require_report_path(const std::filesystem::path& path, const Context& context);

}  // namespace fovea
