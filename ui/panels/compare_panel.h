#pragma once

#include <QWidget>

#include "ui/document/comparison.h"
#include "ui/widgets/plot.h"
#include "ui/widgets/value_edit.h"

class QPlainTextEdit;
class QPushButton;

namespace fovea::ui {

/// The numbers of a comparison: tolerances, the mismatches one by one, and a histogram of the errors.
class ComparePanel : public QWidget {
  Q_OBJECT

 public:
  explicit ComparePanel(Comparison& comparison);

 private:
  void refresh();
  void enter_tolerance();

  Comparison& comparison_;
  QWidget* controls_;
  ValueEdit* rtol_;
  ValueEdit* atol_;
  QPushButton* next_;
  QPlainTextEdit* text_;
  Plot* histogram_;
};

}  // namespace fovea::ui
