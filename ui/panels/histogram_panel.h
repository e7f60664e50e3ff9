#pragma once

#include <QWidget>

#include "ui/document/session.h"

class QLabel;

namespace fovea::ui {

class Plot;

/// The histogram and statistics of one side of the selected step.
class HistogramPane : public QWidget {
  Q_OBJECT

 public:
  HistogramPane(const QString& id, const QString& name);
  void show_tensor(const Tensor& tensor, const QString& name);

 private:
  Tensor shown_;
  Plot* plot_;
  QLabel* figures_;
  Job job_;
};

class HistogramPanel : public QWidget {
  Q_OBJECT

 public:
  explicit HistogramPanel(Session& session);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();

  Session& session_;
  HistogramPane* input_;
  HistogramPane* output_;
};

}  // namespace fovea::ui
