#include "app/common/backend_list.h"

#include <fmt/core.h>

#include "app/cli/shared.h"

namespace fovea::cli {

Command backends_command() {
  return {.name = "backends",
          .summary = "List the backends, and say why any cannot run.",
          .flags = {json_flag()},
          .reads_tensors = false,
          .run = [](const Invocation& invocation) {
            Json list = Json::array();
            Lines lines;
            for (const Backend* backend : all_backends()) {
              const std::string reason = backend->unavailable_reason();
              const std::string detail = reason.empty() ? backend->description(invocation.context) : reason;
              list.push_back({{"name", backend->name()}, {"available", reason.empty()}, {"detail", detail}});
              lines.push_back(fmt::format("{:<12}{}{}", backend->name(),
                                          reason.empty() ? "" : "not available: ", detail));
            }
            invocation.has("json") ? print_json({{"backends", list}}) : print_lines(lines);
            return kSuccess;
          }};
}

}  // namespace fovea::cli
