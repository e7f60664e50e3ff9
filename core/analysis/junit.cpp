#include "core/analysis/junit.h"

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
