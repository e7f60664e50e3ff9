#pragma once

#include <QObject>
#include <memory>

#include "ui/figure/offscreen_views.h"

namespace fovea::ui {

/// Makes figures of one snapshot. It lives on the GUI thread, and is used from one worker at a time.
class FigureMaker : public QObject {
 public:
  static constexpr Index kMostFrames = 10000;

  /// It goes with the last pointer to it, or with `owner`, whose workers must have ended by then.
  static std::shared_ptr<FigureMaker> make(const Snapshot& snapshot, QObject* owner);

  /// How many frames the sweep or else the path has; 1 where there is neither.
  Index frame_count(const FigureOptions& options, const Context& context);
  /// One frame, or with none the still. Frame 0 settles a layout and colour ranges for all frames.
  Drawing draw(const FigureOptions& options, std::optional<Index> frame, const Context& context);

  struct ViewNames {
    std::vector<NamedView> available;
    QStringList on_stage;  ///< By id.
  };
  ViewNames view_names(const Context& context);

 private:
  FigureMaker(const Snapshot& snapshot, QObject* owner)
      : QObject(owner), snapshot_(snapshot), views_(snapshot) {}

  void settle(const Context& context);
  std::vector<NodeId> shown_nodes(const FigureOptions& options) const;
  /// `image` is -1 for the one that the snapshot shows.
  void arrange(NodeId node, Index image, const FigureOptions& options, std::optional<Index> frame,
               const Context& context);
  void pose(NodeId node, const FigureOptions& options, std::optional<Index> frame);
  void pose_in_time(Index image, const FigureOptions& options, std::optional<Index> frame);

  const Snapshot snapshot_;
  OffscreenViews views_;
  std::optional<QSize> frame_size_;
};

}  // namespace fovea::ui
