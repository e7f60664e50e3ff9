#pragma once

#include <vector>

#include "core/op/backend.h"

namespace fovea::ui {

class MainWindow;

/// The menu bar and the toolbar.
void add_menus(MainWindow& window, const std::vector<const Backend*>& backends);

/// Applies the theme that the user last chose.
void apply_saved_theme();

}  // namespace fovea::ui
