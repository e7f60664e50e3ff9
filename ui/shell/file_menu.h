#pragma once

class QAction;
class QMenu;

namespace fovea::ui {

class MainWindow;

/// What the toolbar repeats of the File menu.
struct FileMenu {
  QAction* open;
  QMenu* exports;
};

FileMenu add_file_menu(MainWindow& window);
void add_examples_menu(MainWindow& window);

}  // namespace fovea::ui
