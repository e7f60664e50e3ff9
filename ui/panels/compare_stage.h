#pragma once

#include <QTimer>
#include <QWidget>
#include <array>

#include "ui/canvas/tensor_view.h"
#include "ui/document/comparison.h"
#include "ui/widgets/segments.h"

class QSlider;

namespace fovea::ui {

/// Takes the stage's place during a comparison: both tensors and their error map, in linked views.
class CompareStage : public QWidget {
  Q_OBJECT

 public:
  explicit CompareStage(Comparison& comparison);

  Canvas& active_canvas() const { return *last_used_; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  enum class Mode { side_by_side, wipe, flicker };

  Mode mode() const { return static_cast<Mode>(mode_->current()); }
  std::array<TensorView*, 3> views() const { return {a_, b_, errors_}; }
  QLayout* make_bar();
  void refresh();
  void arrange();
  void uncover();
  void link(TensorView& leader);
  void reveal_focus();

  Comparison& comparison_;
  TensorView* a_;
  TensorView* b_;
  TensorView* errors_;
  Canvas* last_used_;
  QGridLayout* grid_;
  Segments* mode_;
  Segments* metric_;
  QSlider* wipe_;
  QTimer flicker_;
  bool flicker_shows_b_ = false;
  bool linking_ = false;
};

}  // namespace fovea::ui
