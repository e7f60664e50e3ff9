#pragma once

#include <random>

#include "core/engine/new_step.h"
#include "core/ops/registry.h"
#include "tests/ui/driver.h"

namespace fovea::test {

/// One edit of any kind, with no wait for its result.
inline void edit_at_random(Driver& driver, std::mt19937& random) {
  const auto below = [&](auto count) {
    return static_cast<Index>(random() % static_cast<std::uint64_t>(count));
  };
  ui::Document& document = driver.session.document;
  ui::GlimpseEditor& glimpses = driver.session.glimpses;
  const Workspace& workspace = document.workspace();
  const Step* step = document.current_step();
  const Index kind = below(100);
  if (kind < 4 || !step) {
    // On the first step's small output, so that the chain of steps stays quick.
    const NodeId data = workspace.steps.empty() ? 0 : workspace.steps[0].id;
    if (workspace.steps.size() < 4)
      document.add_step(new_step(workspace, all_ops()[below(all_ops().size())], data));
  } else if (kind < 7) {
    if (workspace.steps.size() > 1) document.remove(workspace.steps.back().id);
  } else if (kind < 20) {
    document.select(workspace.steps[below(2) * below(workspace.steps.size())].id);
  } else if (kind < 30) {
    below(2) == 0 ? document.undo() : document.history().redo();
  } else if (kind < 70 && glimpses.listed().size() > 0) {
    const auto anywhere = [&] { return static_cast<float>(below(2400) - 1200) / 1000; };
    glimpses.move(glimpses.listed().start + below(glimpses.listed().size()), {anywhere(), anywhere()});
  } else if (!step->op->params.empty()) {
    const Param& param = step->op->params[below(step->op->params.size())];
    const Lines texts = param.choices.empty() ? Lines{"true", "false", std::to_string(below(4)),
                                                      fmt::format("{},{}", 4 * below(9), 4 * below(9))}
                                              : param.choices;
    document.replace_step("Edit", with_argument(workspace, *step, param.name, texts[below(texts.size())],
                                                glimpses.places(), below(2) == 0));
  }
  if (below(20) == 0) {
    QCoreApplication::processEvents();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  }
}

}  // namespace fovea::test
