#pragma once

#include <QWidget>

#include "ui/document/session.h"
#include "ui/figure/layout.h"

namespace fovea::ui {

class TensorView;

/// The window's own views over a session of their own, never shown. A figure is what they paint, so it does
/// not depend on the window's size and an animation leaves the user's session alone.
class Backstage {
 public:
  explicit Backstage(Snapshot snapshot);

  Session& session() { return session_; }
  bool is_busy() const;

  /// The names of the views and plots that have something to show now.
  QStringList available_views() const;
  QStringList stage_views() const;

  /// The wanted views as they stand. Refuses a step or comparison that has failed.
  std::vector<Panel> panels(const FigureOptions& options);
  /// From now on, each panel keeps the size and camera that it first gets, as the frames of an animation
  /// must.
  void hold_framing() { held_.clear(); }

 private:
  struct Held {
    QSize size;
    Dims dims;
    Camera camera;
  };

  std::vector<std::pair<QString, QWidget*>> views_within(const QWidget& part) const;
  void require_results() const;
  Panel panel_of(TensorView& view, const FigureOptions& options);

  std::vector<Job*> other_jobs_ = Job::all();
  Session session_;
  QWidget root_;
  QWidget* stage_;
  QWidget* compare_stage_;
  std::vector<Job*> jobs_;
  std::map<std::pair<NodeId, const TensorView*>, Held> held_;
};

}  // namespace fovea::ui
