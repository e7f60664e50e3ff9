#pragma once

#include <QTimer>
#include <QWidget>
#include <array>

#include "ui/canvas/tensor_view.h"
#include "ui/document/session.h"
#include "ui/widgets/segments.h"

class QSlider;

namespace fovea::ui {

/// Takes the stage's place during a comparison: both tensors and their error map, in linked views.
class CompareStage : public QWidget {
  Q_OBJECT

 public:
  explicit CompareStage(Session& session);

  Canvas& active_canvas() const { return *last_used_; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  using Mode = ComparisonMode;

  Mode mode() const { return view_.comparison_mode; }
  std::array<TensorView*, 3> views() const { return {a_, b_, errors_}; }
  QLayout* make_bar();
  void refresh();
  void arrange();
  void uncover();
  void link(TensorView& leader);
  void reveal_focus();

  Comparison& comparison_;
  ViewState& view_;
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
