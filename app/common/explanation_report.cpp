#include "app/common/explanation_report.h"

#include "core/analysis/lineage.h"

namespace fovea {

Report explanation_report(const std::vector<StepResult>& links, const Dims& at, const Context& context) {
  const Lineage lineage = explain_chain(links, at, context);
  Json sources = Json::array();
  for (const auto& [link, input, box] : lineage.sources) {
    sources.push_back(
        {{"input", links[link].call.op->inputs[input].name}, {"start", box.start}, {"stop", box.stop}});
    if (links.size() > 1) sources.back()["step"] = link + 1;
  }
  return {{{"value", json_number(lineage.value)}, {"sources", sources}, {"steps", lineage.steps}},
          lineage.steps};
}

}  // namespace fovea
