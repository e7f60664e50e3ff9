#pragma once

#include <QWidget>

#include "core/identify/dumps.h"
#include "ui/document/session.h"

class QLabel;
class QLineEdit;
class QPushButton;
class QTableWidget;

namespace fovea::ui {

class Plot;

/// Compares two dumps of a model layer by layer, and opens any pair.
class LayersPanel : public QWidget {
  Q_OBJECT

 public:
  explicit LayersPanel(Session& session);

  /// Asks for the port's file and then the reference's.
  void ask_for_dumps();

 signals:
  void identify_asked(NodeId input, NodeId observed);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QLineEdit* add_path_field(QBoxLayout& row, const QString& name);
  void start();
  void present(const DumpComparison& comparison);
  void plot_errors();
  void open_pair(int row);
  void identify_pair();
  /// Calls `use` with their nodes, and loads only those that the workspace lacks.
  void with_tensors(const Lines& references, const std::function<void(const std::vector<NodeId>&)>& use);

  Session& session_;
  DumpComparison comparison_;
  QLineEdit* port_ = nullptr;
  QLineEdit* reference_ = nullptr;
  QLabel* conclusion_;
  QPushButton* identify_;
  QTableWidget* table_;
  Plot* plot_;
  Job loading_{tr("Loading")};
  Job job_{tr("Comparing layers")};
};

}  // namespace fovea::ui
