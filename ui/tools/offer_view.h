#pragma once

#include "ui/canvas/tensor_view.h"
#include "ui/document/session.h"

class QBoxLayout;

namespace fovea::ui {

/// What one pane of the stage is about to show.
struct PaneContent {
  TensorView* pane = nullptr;
  QString title;
  QString detail;
  Subject subject;  ///< Without a tensor, the message shows.
  QString message;
  bool is_error = false;
  bool is_stale = false;
  bool is_pickable = true;  ///< Whether its elements are those of the step's input or output.
  bool numbers_tiles = true;
  QMarginsF room{14, 6, 14, 24};  ///< Around a fitted picture, in pixels.
  QSizeF overhang{0, 0};          ///< And in cells.
};

/// The parts of the stage that a view may add to.
struct StageParts {
  std::vector<TensorView*> inputs;  ///< The main one first.
  TensorView* output = nullptr;
  QBoxLayout* input_column = nullptr;
};

/// What one kind of offer adds to the window. The stage asks every view about every step, so each looks for
/// its own offer.
class OfferView : public QObject {
  Q_OBJECT

 public:
  /// Before the panes are filled; null when no step is selected.
  virtual void begin(const Step* /*step*/) {}
  virtual bool replaces_inputs() const { return false; }
  /// Whether the output is what the user came to see, and gets the wider pane.
  virtual bool favours_output() const { return false; }
  virtual void change_input(int /*input*/, PaneContent& /*content*/) {}
  virtual void change_output(const StepResult& /*result*/, PaneContent& /*content*/) {}
  /// After that, and also for a selected tensor.
  virtual void change_shown(PaneContent& /*content*/) {}
  virtual void finish() {}

  /// Under the step's form, and under the stage. A figure has neither.
  virtual void add_panels(QBoxLayout& /*column*/) {}
  virtual void add_bars(QBoxLayout& /*column*/) {}

  /// For the caption of a figure of this step alone.
  virtual QStringList remarks() const { return {}; }
  /// Why its own work failed, if it did.
  virtual QString failure() const { return {}; }

 signals:
  /// The panes must be filled again.
  void changed();
};

}  // namespace fovea::ui
