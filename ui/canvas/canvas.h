#pragma once

#include <QImage>
#include <QWidget>

#include <QTimer>
#include "ui/canvas/camera.h"
#include "ui/document/job.h"

namespace fovea::ui {

struct LegendEntry {
  QColor colour;
  QString text;
};
using Legend = std::vector<LegendEntry>;

/// Something drawn over a canvas's picture that may take its input. The handlers say whether they did.
class Layer : public QObject {
 public:
  virtual void paint(QPainter& painter) = 0;
  virtual bool press(const QMouseEvent& /*event*/) { return false; }
  virtual bool move(const QMouseEvent& /*event*/) { return false; }
  virtual void release() {}
  virtual void leave() {}
  virtual bool key(const QKeyEvent& /*event*/) { return false; }
  /// The cells that it may draw on beyond the plane, for a figure to make room for.
  virtual QRectF reach() const { return {}; }
  /// How tall its captions are under tiles of this width.
  virtual double room_under_tiles(const QFont& /*font*/, double /*width*/) const { return 0; }
  /// What its colours mean, where the picture does not say.
  virtual Legend legend() const { return {}; }
  /// Whether it paints over the whole canvas just now, so that the picture need not be drawn under it.
  virtual bool hides_picture() const { return false; }
  /// Whether it is part of an exported view.
  virtual bool is_exported() const { return true; }
};

/// Shows a picture. A worker renders each frame for the viewport, so painting is one copy at any size.
class Canvas : public QWidget {
  Q_OBJECT

 public:
  Canvas();

  const Picture& picture() const { return picture_; }
  const Plane& plane() const { return picture_.plane; }
  /// With `same_subject`, the old frame stays up until the new one is ready.
  void set_picture(Picture picture, bool same_subject);
  /// Shown in place of a picture.
  void set_message(const QString& message, bool is_error);
  const QString& message() const { return message_; }
  void set_stale(bool stale);
  bool is_stale() const { return stale_; }
  /// Whether a new picture is being computed.
  void set_awaits_picture(bool awaits);
  /// Like `update`, but if a new frame is on its way it waits a moment, so that one painting serves both.
  void update_with_next_frame();

  /// Takes ownership. Later layers are drawn on top and get input first.
  void add_layer(Layer* layer);
  void add_bottom_layer(Layer* layer);

  const Camera& camera() const { return camera_; }
  /// Nothing means: keep the plane fitted.
  void set_camera(const std::optional<Camera>& camera);
  bool is_fitted() const { return fitted_; }
  /// Room to leave around a fitted plane, in pixels and in cells. It takes effect at the next fit.
  void set_fit_room(QMarginsF pixels, QSizeF cells);
  void zoom_to(double scale, std::optional<QPointF> anchor = std::nullopt);

  CellBlock visible_cells() const;
  /// The index of the element at a point, with the first channel.
  std::optional<Dims> element_at(QPointF point) const;

  /// Whether the screen shows a frame that was made for the present picture and camera.
  bool is_painted() const { return picture_.tensor && painted_ == requested_; }

  /// Whether there is such a frame to paint.
  bool has_frame() const {
    return frame_.picture == requested_.first && frame_.viewport == requested_.second;
  }

  /// The picture with its annotations, as the user sees it.
  QImage snapshot();

  /// The same for a painter of `Drawing::record`.
  struct Labelling {
    bool labels = true;
    bool rulers = true;
  };
  void paint_figure(QPainter& painter, Labelling labelling);
  bool is_drawing_figure() const { return figure_labels_.has_value(); }
  bool shows_labels() const { return figure_labels_.value_or(Labelling()).labels; }
  bool shows_rulers() const { return figure_labels_.value_or(Labelling()).rulers; }
  double room_under_tiles(const QFont& font, double width) const;
  Legend legend() const;
  /// What a figure shows: the plane with what the layers add around it, as far as it is `in_view`. A sheet
  /// is shown whole.
  QRectF figure_cells(std::optional<QRectF> in_view = std::nullopt) const;
  const QMarginsF& fit_room() const { return fit_pixels_; }

  /// A contact sheet is fitted by its width, and the wheel scrolls it.
  bool is_sheet() const { return plane().arrangement().sheet_columns > 0; }
  /// Brings this row of a sheet's cells to the top, as far as its ends allow.
  void scroll_to(double row);

 signals:
  /// The picture or the camera has changed.
  void view_changed();
  void focused();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void keyReleaseEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void focusInEvent(QFocusEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;

 private:
  struct Frame {
    Picture picture;
    Viewport viewport;
    QImage image;
  };

  void paint_scene(QPainter& painter, bool exporting);
  void paint_layers(QPainter& painter, bool exporting);
  QRectF plane_cells() const;
  void fit();
  void request_frame();
  void moved();

  Picture picture_;
  Frame frame_;
  QColor background_;
  std::pair<Picture, Viewport> requested_;
  std::pair<Picture, Viewport> painted_;
  QString message_;
  bool message_is_error_ = false;
  bool stale_ = false;
  bool awaits_picture_ = false;
  QTimer put_off_;
  std::optional<Labelling> figure_labels_;
  Camera camera_;
  bool fitted_ = true;
  QMarginsF fit_pixels_{14, 6, 14, 22};
  QSizeF fit_cells_{0, 0};
  std::vector<Layer*> layers_;
  bool space_held_ = false;
  std::optional<QPointF> pan_grip_;
  Job job_;
};

}  // namespace fovea::ui
