#include <chrono>

#include "app/backends.h"
#include "app/cli/shared.h"
#include "core/analysis/junit.h"
#include "core/analysis/suite.h"
#include "core/base/error.h"
#include "core/base/job_control.h"
#include "core/io/streams.h"

namespace fovea::cli {
namespace {

struct Planned {
  std::string group;
  const Backend* backend;
  SuiteCase test;
};

std::vector<Planned> plan_cases(const Invocation& invocation) {
  const std::string chosen = invocation.has("backend") ? invocation.flags.at("backend") : "cpu";
  std::vector<const Backend*> backends =
      chosen == "all" ? all_backends() : std::vector{&backend_of(invocation.context)};
  std::erase_if(backends, [](const Backend* backend) { return !backend->unavailable_reason().empty(); });
  const std::string filter = invocation.has("filter") ? invocation.flags.at("filter") : "";
  std::vector<Planned> planned;
  for (const std::string& path : invocation.words.empty() ? shipped_suites() : invocation.words) {
    const std::vector<SuiteCase> cases = read_suite(path);
    for (const Backend* backend : backends) {
      const std::string group = std::filesystem::path(path).stem().string() + "." + backend->name();
      for (const SuiteCase& test : cases) {
        if (test.matches(filter)) planned.push_back({group, backend, test});
      }
    }
  }
  if (planned.empty()) refuse("filter", "no case has '{}' in its name or op", filter);
  return planned;
}

int run_suites(const Invocation& invocation) {
  const std::vector<Planned> planned = plan_cases(invocation);
  std::vector<CaseOutcome> outcomes;
  Json failures = Json::array();
  invocation.context.in_order().for_chunks(std::ssize(planned), 1, [&](Range one) {
    const auto& [group, backend, test] = planned[one.start];
    const auto start = std::chrono::steady_clock::now();
    const std::string fault = judge(test, {.backend = backend, .threads = invocation.context.threads});
    outcomes.push_back({group, test.name, fault,
                        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
    if (fault.empty()) return;
    failures.push_back({{"name", test.name}, {"backend", backend->name()}, {"fault", fault}});
    if (!invocation.has("json")) fmt::print("FAIL {} on {}: {}\n", test.name, backend->name(), fault);
  });
  if (invocation.has("junit")) write_file(invocation.flags.at("junit"), junit_report(outcomes));
  const std::size_t passed = outcomes.size() - failures.size();
  invocation.has("json")
      ? print_json({{"passed", passed}, {"failed", failures.size()}, {"failures", failures}})
      : print_lines({fmt::format("{} passed, {} failed", passed, failures.size())});
  return failures.empty() ? kSuccess : kComparisonFailed;
}

}  // namespace

Command test_command() {
  return {.name = "test",
          .summary = "Run suites; with none, those recorded from TensorFlow and PyTorch.",
          .words = "[SUITE...]",
          .most_words = 4096,
          .flags = {{"backend", "NAME", "Where to compute, or all for every backend that can run. [cpu]"},
                    {"filter", "TEXT", "Run only the cases with this in their name or op."},
                    {"junit", "FILE", "Also write the results as JUnit XML."},
                    json_flag()},
          .takes_all_backends = true,
          .run = run_suites};
}

}  // namespace fovea::cli
