#pragma once

#include <QWidget>

#include "ui/document/session.h"
#include "ui/figure/layout.h"

namespace fovea::ui {

class Canvas;
class Stage;
class TensorView;
class ViewPanel;

struct NamedView {
  QString id;
  QString label;
  QWidget* widget = nullptr;  ///< Only for the GUI thread.
};

QStringList ids_of(const std::vector<NamedView>& views);

/// The window's own views over a session of their own, never shown. A figure is what they paint, so it does
/// not depend on the window's size and an animation leaves the user's session alone.
class OffscreenViews {
 public:
  explicit OffscreenViews(Snapshot snapshot);

  Session& session() { return session_; }
  bool is_busy() const;

  /// The views and plots that have something to show now.
  std::vector<NamedView> available_views() const { return views_within(root_); }
  QStringList stage_view_ids() const;
  /// What the views add to a caption.
  QStringList remarks() const;

  /// The wanted views as they stand. Refuses a step or comparison that has failed.
  Block panels(const FigureOptions& options, const PagePlan& plan);
  /// Makes the views show one image of the batch. Refuses one that is not there.
  void show_image(Index image);
  /// From now on each panel keeps the size, camera and colour range that it next gets, as the frames of an
  /// animation must.
  void hold_framing() {
    held_.clear();
    extremes_.clear();
  }
  /// Notes how far the views reach now, in space and in value, for what is held next to cover that too.
  void survey();

 private:
  struct Held {
    QSize size;
    Dims dims;
    Camera camera;
    Colouring colouring;
  };

  struct Extremes {
    Dims dims;
    QRectF cells;
    Colouring colouring;
  };
  using Place = std::tuple<NodeId, QString, Index>;  ///< With the view's id and the image.

  std::vector<NamedView> views_within(const QWidget& part) const;
  void require_results() const;
  std::vector<NamedView> wanted_views(const FigureOptions& options) const;
  std::vector<int> widths_for(const std::vector<NamedView>& views, const FigureOptions& options,
                              const PagePlan& plan) const;
  const Held& frame(const NamedView& named, const ViewPanel& panel, QSizeF most, int width,
                    const Canvas* level_with);

  std::vector<Job*> other_jobs_ = Job::all();
  Session session_;
  QWidget root_;
  Stage* stage_;
  QWidget* compare_stage_;
  std::vector<Job*> jobs_;
  Index image_ = -1;
  std::map<Place, Held> held_;
  std::map<Place, Extremes> extremes_;
};

}  // namespace fovea::ui
