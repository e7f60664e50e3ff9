#pragma once

#include <string>
#include <vector>

namespace fovea {

struct CaseOutcome {
  std::string group;  ///< The suite, with the backend where several ran.
  std::string name;
  std::string fault;  ///< Empty for a pass.
  double seconds = 0;
};

/// JUnit XML, with one `testsuite` for each run of outcomes in the same group.
std::string junit_report(const std::vector<CaseOutcome>& outcomes);

}  // namespace fovea
