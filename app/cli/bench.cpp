#include "app/cli/shared.h"
#include "core/analysis/benchmark.h"
#include "core/base/error.h"
#include "core/op/run.h"
#include "core/suites/suite.h"

namespace fovea::cli {
namespace {

int bench(const Invocation& invocation) {
  const double seconds = number_flag(invocation, "seconds", 0.5);
  const Call call = load_call(invocation);
  const Context& context = invocation.context;
  const Backend& backend = backend_of(context);
  // One real run first, which refuses what the timed calls would not look at.
  std::string fault;
  if (const Tensor output = run(call, context); invocation.has("check")) {
    Context by_reference = context;
    by_reference.backend = &reference_backend();
    fault = shortfall(output, run(call, by_reference), tolerance_of(call), context);
  }
  const Timing timing = time_repeatedly(backend.stopwatch(call, context), seconds, context);
  const Index bytes = bytes_moved(call);
  const Timing copy = time_repeatedly(backend.copy_stopwatch(bytes / 2, context), seconds / 2, context);
  const double rate = static_cast<double>(bytes) / timing.median_ms / 1e6;

  Json report = {{"op", call.op->name},
                 {"backend", backend.name()},
                 {"hardware", backend.description(context)},
                 {"median_ms", timing.median_ms},
                 {"min_ms", timing.least_ms},
                 {"calls", timing.calls},
                 {"bytes", bytes},
                 {"copy_ms", copy.median_ms}};
  Lines lines = {fmt::format("{} on {} ({})", call.op->name, backend.name(), backend.description(context)),
                 fmt::format("median {:.4g} ms, least {:.4g} ms, {} calls", timing.median_ms, timing.least_ms,
                             timing.calls),
                 fmt::format("moves {} at {:.3g} GB/s; a plain copy of as much takes {:.4g} ms",
                             byte_size_text(static_cast<double>(bytes)), rate, copy.median_ms)};
  if (const Backend::Stopwatch whole = backend.stopwatch_with_transfers(call, context)) {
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
          .flags = {{"seconds", "S", "How long to repeat the op. [0.5]"},
                    {"check", "", "Also compare the result with the reference backend's."},
                    json_flag(),
                    backend_flag()},
          .run = bench};
}

}  // namespace fovea::cli
