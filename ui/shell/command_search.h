#pragma once

#include <QMenuBar>

namespace fovea::ui {

/// Opens a search through every entry of the menus. Enter runs the one that is marked.
void search_commands(QMenuBar& menus);

}  // namespace fovea::ui
