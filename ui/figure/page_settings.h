#pragma once

#include <functional>

#include "ui/document/view_state.h"

namespace fovea::ui {

/// One choice about a figure's page, in the text that flags, workspaces and the dialog all use.
struct PageSetting {
  std::string name;
  std::string takes;  ///< For help: "N".
  std::string help;
  std::function<std::string(const PageOptions&)> text;         ///< Empty while it is automatic.
  std::function<void(PageOptions&, const std::string&)> read;  ///< Refuses what it does not take.

  bool takes_labels() const { return takes == "LABELS"; }
};

const std::vector<PageSetting>& page_settings();

}  // namespace fovea::ui
