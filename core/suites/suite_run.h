#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/op/backend.h"
#include "core/suites/junit.h"
#include "core/suites/suite.h"

namespace fovea {

struct SuiteRun {
  Lines suites;                          ///< None means those that ship with the program.
  std::vector<const Backend*> backends;  ///< Those that cannot run here are left out.
  std::string filter;
  std::filesystem::path outputs;  ///< A folder of someone else's results, to judge in place of Fovea's.
};

struct PlannedCase {
  std::string group;
  const Backend* backend = nullptr;
  SuiteCase test;
  std::filesystem::path output;  ///< Empty unless someone else's result is judged.

  /// "NAME on cpu".
  std::string title() const { return output.empty() ? test.name + " on " + backend->name() : test.name; }
};

/// Refuses a run that would hold no case.
std::vector<PlannedCase> plan_cases(const SuiteRun& request, const Context& context = {});

CaseOutcome run_case(const PlannedCase& planned, Context context);

}  // namespace fovea
