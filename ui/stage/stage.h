#pragma once

#include <QSplitter>

#include "ui/canvas/tensor_view.h"
#include "ui/document/session.h"

namespace fovea::ui {

class ClassView;
class PickTool;
class SeedView;
class Segments;

/// The centre of the window: the selected step's inputs beside its output, or the selected tensor.
class Stage : public QSplitter {
  Q_OBJECT

 public:
  explicit Stage(Session& session);

  /// The canvas that was last clicked or tabbed to.
  Canvas& active_canvas() const;
  /// The one under the mouse, if any, and otherwise the active one.
  Canvas& canvas_for_zoom() const;
  /// Null where that side is not shown.
  const Canvas* canvas_of(int side) const;

 private:
  struct Pane {
    TensorView* view;
    PickTool* pick;
  };

  Pane make_pane(const QString& name, bool takes_glimpses, bool shows_output);
  bool shows_special_view(const Step& step) const;
  void refresh();
  void show_step(const Step& step);
  void show_input(const Pane& pane, const Step& step, int input, const ElementMap* map);
  void show_output(const Step& step, const ElementMap* map);
  void show_attention(const Step& step);
  void follow_image();
  void reveal_pick();

  Session& session_;
  QWidget* left_;
  std::vector<Pane> inputs_;
  Pane output_;
  SeedView* seeds_;
  ClassView* classes_;
  Segments* mode_;
  Segments* class_mode_;
  Index followed_image_ = -1;
  Canvas* last_used_ = nullptr;
};

}  // namespace fovea::ui
