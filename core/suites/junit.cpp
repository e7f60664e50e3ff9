#include "core/suites/junit.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/files_read.h"
#include "core/io/format.h"
#include "core/io/streams.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace fovea {
namespace {

std::string xml_text(const std::string& text) {
  // The trip through JSON replaces bytes that are not UTF-8, as a file's name can hold.
  using Json = nlohmann::json;
  const auto valid =
      Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>();
  std::string escaped;
  for (const char c : valid) {
    if (std::string_view("<>&\"\t\n\r").find(c) != std::string_view::npos) {
      escaped += fmt::format("&#{};", int{c});
    } else {
      // XML has no way at all to write the other control characters.
      escaped += static_cast<unsigned char>(c) < ' ' ? '?' : c;
    }
  }
  return escaped;
}

}  // namespace

void require_report_path(const std::filesystem::path& path, const Context& context) {
  require_unread(path, context);
  if (!std::filesystem::is_regular_file(path)) return;
  FileSource file(path);
  const std::string head = file.read_text(std::min<Index>(file.remaining(), 64));
  const Format* format = format_of(path);
  if (trim(head).starts_with('{') || (format && format->name != table_format().name))
    refuse(path.string(), "it holds a suite, a workspace or tensors, which a report must not replace");
}

std::string junit_report(const std::vector<CaseOutcome>& outcomes) {
  const auto failed = [](const CaseOutcome& outcome) { return !outcome.fault.empty(); };
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites tests=\"{}\" failures=\"{}\">\n",
                  outcomes.size(), std::ranges::count_if(outcomes, failed));
  for (auto first = outcomes.begin(); first != outcomes.end();) {
    const auto end = std::find_if(first, outcomes.end(),
                                  [&](const CaseOutcome& outcome) { return outcome.group != first->group; });
    xml += fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\">\n", xml_text(first->group),
                       end - first, std::count_if(first, end, failed));
    for (; first != end; ++first) {
      xml += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.6f}")", xml_text(first->group),
                         xml_text(first->name), first->seconds);
      xml += failed(*first) ? fmt::format("><failure message=\"{}\"/></testcase>\n", xml_text(first->fault))
                            : "/>\n";
    }
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace fovea
