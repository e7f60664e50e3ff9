#include "core/suites/suite_run.h"

#include <chrono>

#include "core/base/error.h"
#include "core/io/files_read.h"

namespace fovea {

std::vector<PlannedCase> plan_cases(const SuiteRun& request, const Context& context) {
  const bool theirs = !request.outputs.empty();
  if (theirs && !std::filesystem::is_directory(request.outputs))
    refuse("outputs", "{} is not a folder", request.outputs.string());
  std::vector<const Backend*> backends = theirs ? std::vector{&cpu_backend()} : request.backends;
  std::erase_if(backends, [](const Backend* backend) { return !backend->unavailable_reason().empty(); });
  std::vector<PlannedCase> planned;
  for (const std::string& path : request.suites.empty() ? shipped_suites() : request.suites) {
    const std::vector<SuiteCase> cases = read_suite(path, context);
    for (const Backend* backend : backends) {
      const std::string group =
          std::filesystem::path(path).stem().string() + "." + (theirs ? "outputs" : backend->name());
      for (const SuiteCase& test : cases) {
        // Only a case with an expected tensor has an output to judge.
        if (!test.matches(request.filter) || (theirs && test.expect.empty())) continue;
        planned.push_back(
            {group, backend, test, theirs ? request.outputs.string() + "/" + test.name + ".npy" : ""});
        if (theirs) note_read(planned.back().output, context);
      }
    }
  }
  if (planned.empty() && request.filter.empty()) fail("no case is left to run");
  if (planned.empty()) refuse("filter", "no case has '{}' in its name or op", request.filter);
  return planned;
}

CaseOutcome run_case(const PlannedCase& planned, Context context) {
  const auto start = std::chrono::steady_clock::now();
  context.backend = planned.backend;
  context.cache = nullptr;
  context.reports_progress = false;
  const std::string fault = planned.output.empty() ? judge(planned.test, context)
                                                   : judge_output(planned.test, planned.output, context);
  // Every later case would fail for the same cause.
  if (const std::string cause = planned.backend->breakdown(); !cause.empty())
    refuse(planned.title(), "{}", cause);
  return {planned.group, planned.test.name, fault,
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

}  // namespace fovea
