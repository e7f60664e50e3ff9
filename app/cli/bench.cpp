#include "app/cli/shared.h"
#include "core/analysis/benchmark.h"
#include "core/base/error.h"
#include "core/op/run.h"
#include "core/suites/suite.h"

namespace fovea::cli {
namespace {

using StopwatchMaker = Backend::Stopwatch (Backend::*)(const Call&, const Context&) const;

// Empty where the backend has no such stopwatch.
Backend::Stopwatch chain_stopwatch(StopwatchMaker make, const std::vector<StepResult>& links,
                                   const Context& context) {
  std::vector<Backend::Stopwatch> each;
  each.reserve(links.size());
  for (const StepResult& link : links) each.push_back((backend_of(context).*make)(link.call, context));
  if (!each[0]) return {};
  return [each] {
    double milliseconds = 0;
    for (const Backend::Stopwatch& link : each) milliseconds += link();
    return milliseconds;
  };
}

// Each link is judged on the input that it really had, so that its own tolerance holds.
std::string first_fault(const std::vector<StepResult>& links, Context context) {
  context.backend = &reference_backend();
  for (const StepResult& link : links) {
    const std::string fault =
        shortfall(link.output, run(link.call, context), tolerance_of(link.call), context);
    if (!fault.empty()) return links.size() == 1 ? fault : link.call.op->name + ": " + fault;
  }
  return {};
}

int bench(const Invocation& invocation) {
  const double seconds = number_flag(invocation, "seconds", 0.5);
  const Context& context = invocation.context;
  const Backend& backend = backend_of(context);
  // One real run first, which refuses what the timed calls would not look at.
  std::vector<StepResult> links = run_each_link(load_chain(invocation.chain, context), context);
  const std::string fault = invocation.has("check") ? first_fault(links, context) : "";
  links.back().output = {};

  const Timing timing =
      time_repeatedly(chain_stopwatch(&Backend::stopwatch, links, context), seconds, context);
  Index bytes = 0;
  for (const StepResult& link : links) bytes += bytes_moved(link.call);
  const Timing copy = time_repeatedly(backend.copy_stopwatch(bytes / 2, context), seconds / 2, context);
  const double rate = static_cast<double>(bytes) / timing.median_ms / 1e6;

  Json report = {{"op", chain_name(invocation.chain)},
                 {"backend", backend.name()},
                 {"hardware", backend.description(context)},
                 {"median_ms", timing.median_ms},
                 {"min_ms", timing.least_ms},
                 {"calls", timing.calls},
                 {"bytes", bytes},
                 {"copy_ms", copy.median_ms}};
  Lines lines = {fmt::format("{} on {} ({})", chain_name(invocation.chain), backend.name(),
                             backend.description(context)),
                 fmt::format("median {:.4g} ms, least {:.4g} ms, {} calls", timing.median_ms, timing.least_ms,
                             timing.calls),
                 fmt::format("moves {} at {:.3g} GB/s; a plain copy of as much takes {:.4g} ms",
                             byte_size_text(static_cast<double>(bytes)), rate, copy.median_ms)};
  if (const Backend::Stopwatch whole = chain_stopwatch(&Backend::stopwatch_with_transfers, links, context)) {
    const double milliseconds = time_repeatedly(whole, seconds / 2, context).median_ms;
    report["with_transfers_ms"] = milliseconds;
    lines.insert(lines.begin() + 2,
                 fmt::format("median {:.4g} ms with the transfers to and from the device", milliseconds));
  }
  if (invocation.has("check")) {
    report["agrees"] = fault.empty();
    report["difference"] = fault;
    lines.push_back(fault.empty() ? "agrees with reference" : "DIFFERS from reference: " + fault);
  }
  invocation.has("json") ? print_json(report) : print_lines(lines);
  return fault.empty() ? kSuccess : kComparisonFailed;
}

}  // namespace

Command bench_command() {
  return {.name = "bench",
          .summary = "Time an op beside a plain copy. Each call allocates its output and reuses nothing.",
          .op_inputs = OpInputs::tensors,
          .takes_chains = true,
          .flags = {{"seconds", "S", "How long to repeat the op. [0.5]"},
                    {"check", "", "Also compare the result with the reference backend's."},
                    json_flag(),
                    backend_flag()},
          .run = bench};
}

}  // namespace fovea::cli
