#pragma once

#include <QSplitter>

#include "ui/document/picker.h"

class QPlainTextEdit;

namespace fovea::ui {

class Plot;

/// The picked element's arithmetic, with its row or window plotted where the op offers that.
class ExplainPanel : public QSplitter {
  Q_OBJECT

 public:
  ExplainPanel(Picker& picker, const Document& document);

 private:
  QWidget* make_text_side(Picker& picker, const Document& document);
  void present(const Insight& insight);

  QPlainTextEdit* text_;
  QWidget* plots_;
  Plot* input_;
  Plot* output_;
  Plot* curve_;
};

}  // namespace fovea::ui
