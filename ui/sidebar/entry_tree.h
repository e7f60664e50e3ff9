#pragma once

#include <QWidget>

#include "core/tensor/statistics.h"
#include "ui/document/job.h"
#include "ui/files/loading.h"

class QLabel;
class QLineEdit;
class QTreeWidget;
class QTreeWidgetItem;

namespace fovea::ui {

/// The tensors of one large file as a tree of their names, to search and to pick from.
class EntryTree : public QWidget {
  Q_OBJECT

 public:
  EntryTree();

  void show_catalogue(const Catalogue& catalogue);

 signals:
  void picked(const std::string& path, const std::string& name);

 private:
  class Delegate;

  struct Summary {
    QString range;
    Dims counts;
  };

  void fill();
  void pick(const QTreeWidgetItem* item);
  /// Measures the first row in view that lacks its summary, and then the next.
  void summarise();

  Catalogue catalogue_;
  std::map<Index, Summary> summaries_;
  QLabel* heading_;
  QLineEdit* search_;
  QTreeWidget* tree_;
  Job job_;
};

}  // namespace fovea::ui
