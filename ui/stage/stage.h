#pragma once

#include <QSplitter>

#include "ui/tools/offer_view.h"

namespace fovea::ui {

class PickTool;
class TileIndices;

/// The centre of the window: the selected step's inputs beside its output, or the selected tensor.
class Stage : public QSplitter {
  Q_OBJECT

 public:
  explicit Stage(Session& session);

  const std::vector<OfferView*>& views() const { return views_; }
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
    TileIndices* indices;

    void show(const PaneContent& content, int side) const;
  };

  Pane make_pane(const QString& id, const QString& name);
  void refresh();
  std::vector<int> shown_inputs(const Step& step) const;
  PaneContent tensor_content() const;
  PaneContent input_content(const Step& step, int input, TensorView* pane) const;
  PaneContent output_content(const Step& step) const;
  void reveal_pick();
  void show_as_patches();

  Session& session_;
  bool favours_output_ = false;
  std::pair<NodeId, bool> indexed_;
  QWidget* left_;
  std::vector<Pane> inputs_;
  Pane output_;
  std::vector<OfferView*> views_;
  Canvas* last_used_ = nullptr;
};

}  // namespace fovea::ui
