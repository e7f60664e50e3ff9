#pragma once

#include <QWidget>
#include <optional>

#include "core/render/frame.h"
#include "core/render/ranges.h"
#include "core/render/tile_order.h"

class QMenu;
class QToolButton;

namespace fovea::ui {

class ValueEdit;

/// With enough digits to tell the ends apart, however narrow the range.
QString range_end_text(const Colouring& colouring, double value);

/// Points beyond each end of a colour bar where values are clipped, in that end's colour.
void draw_clip_marks(QPainter& painter, const QRectF& bar, const Colouring& colouring);

/// The strip under a canvas: axes, colour map, colour bar with its range, and zoom.
class ViewBar : public QWidget {
  Q_OBJECT

 public:
  ViewBar();

  /// There is no rule while the user has typed a range.
  void show_picture(const Picture& picture, std::optional<RangeRule> rule);
  void show_zoom(double scale);
  /// Only a node's own values can be sorted, sliced or seen as patches.
  void show_sort(std::optional<TileSort> sort) { sort_ = sort; }

 signals:
  void role_chosen(int axis, AxisRole role);
  /// "hwc", "chw" or "hw", for the last axes.
  void layout_chosen(const char* layout);
  void axes_reset();
  void sort_chosen(TileSort sort);
  void index_asked();
  void patches_asked();
  void map_chosen(ColourMap map);
  /// Nothing means automatic.
  void range_chosen(std::optional<std::pair<double, double>> range);
  void rule_chosen(RangeRule rule);
  void fit_asked();

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  void fill_axes_menu(QMenu* menu);
  void fill_colours_menu(QMenu* menu);
  void enter_range();

  Plane plane_;
  Colouring colouring_;
  std::optional<RangeRule> rule_;
  std::optional<TileSort> sort_;
  QToolButton* axes_;
  QToolButton* colours_;
  ValueEdit* lo_;
  QWidget* ramp_;
  ValueEdit* hi_;
  QToolButton* zoom_;
};

}  // namespace fovea::ui
