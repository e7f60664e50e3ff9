#pragma once

#include <QWidget>

#include "ui/files/loading.h"

class QLabel;
class QLineEdit;
class QListView;

namespace fovea::ui {

/// The tensors of one large file, to search and to pick from.
class EntryList : public QWidget {
  Q_OBJECT

 public:
  EntryList();
  void show_catalogue(const Catalogue& catalogue);

 signals:
  void picked(const std::string& path, const std::string& name);

 private:
  class Model;

  void search();

  QLabel* heading_;
  QLineEdit* search_;
  Model* model_;
  QListView* list_;
};

}  // namespace fovea::ui
