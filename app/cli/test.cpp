#include "app/cli/shared.h"
#include "app/common/backend_list.h"
#include "core/base/job_control.h"
#include "core/io/streams.h"
#include "core/io/tensor_file.h"
#include "core/suites/junit.h"
#include "core/suites/suite_run.h"

namespace fovea::cli {
namespace {

int run_suites(const Invocation& invocation) {
  const auto flag = [&](const std::string& name) {
    return invocation.has(name) ? invocation.flags.at(name) : "";
  };
  OpenFiles open_files;
  Context context = invocation.context;
  context.open_files = &open_files;
  const std::vector<PlannedCase> planned =
      plan_cases({invocation.words,
                  flag("backend") == "all" ? all_backends() : std::vector{&backend_of(invocation.context)},
                  flag("filter"), flag("outputs")},
                 context);
  if (invocation.has("junit")) require_report_path(flag("junit"), invocation.context);
  std::vector<CaseOutcome> outcomes;
  Json failures = Json::array();
  invocation.context.in_order().for_chunks(std::ssize(planned), 1, [&](Range one) {
    const PlannedCase& next = planned[one.start];
    const std::string& fault = outcomes.emplace_back(run_case(next, context)).fault;
    if (fault.empty()) return;
    failures.push_back({{"name", next.test.name}, {"backend", next.backend->name()}, {"fault", fault}});
    if (!invocation.has("json")) fmt::print("FAIL {}: {}\n", next.title(), fault);
  });
  if (invocation.has("junit"))
    write_file(invocation.flags.at("junit"), junit_report(outcomes), invocation.context);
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
                    {"outputs", "DIR", "Judge the files DIR/NAME.npy from your own kernel instead."},
                    {"junit", "FILE", "Also write the results as JUnit XML."},
                    json_flag()},
          .takes_all_backends = true,
          .run = run_suites};
}

}  // namespace fovea::cli
