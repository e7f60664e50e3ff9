#pragma once

#include <vector>

#include "core/op/backend.h"

class QMenu;

namespace fovea::ui {

class MainWindow;

/// Adds the Test menu. Gives its Compare submenu, which lists what the selection can be compared with.
QMenu* add_test_menu(MainWindow& window, const std::vector<const Backend*>& backends);

}  // namespace fovea::ui
