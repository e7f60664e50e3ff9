#pragma once

#include "core/ops/glimpse/windows.h"
#include "ui/document/results.h"

namespace fovea::ui {

/// The glimpses of the selected step, if its op offers windows. The canvas and the table both edit through
/// it.
class GlimpseEditor : public QObject {
  Q_OBJECT

 public:
  GlimpseEditor(Document& document, Results& results);

  bool active() const { return static_cast<bool>(offsets_); }
  const GlimpseGeometry& geometry() const { return geometry_; }
  const Tensor& offsets() const { return offsets_; }
  /// The locations that the offsets are read from.
  const Tensor& stored() const { return stored_; }
  Offset offset(Index glimpse) const { return offset_at(offsets_, geometry_.coordinates, glimpse); }
  /// Nothing for an offset that is not finite.
  std::optional<Window> window(Index glimpse, Index level = 0) const;

  /// The image of the batch whose glimpses are listed.
  Index image() const { return image_; }
  void show_image(Index image);
  Range listed() const;

  /// -1 for none.
  Index selected() const { return active() ? selected_ : -1; }
  void select(Index glimpse);

  /// Goes to an image and a glimpse, even before the offsets are there.
  void resume(Index image, Index glimpse);

  bool keeps_windows() const { return keeps_windows_; }
  void set_keeps_windows(bool keeps) { keeps_windows_ = keeps; }

  void add(Index image, Offset offset, int gesture = -1);
  void move(Index glimpse, Offset offset, int gesture = -1);
  /// All glimpses take the window's size, and this one its place too.
  void reshape(Index glimpse, const Window& window, int gesture = -1);
  void remove(Index glimpse);

 signals:
  void changed();
  void refused(const QString& message);

 private:
  void refresh();
  bool commit(const QString& name, const Tensor& offsets, const Arguments& arguments, int gesture);

  Document& document_;
  Results& results_;
  NodeId step_ = 0;
  GlimpseGeometry geometry_;
  Tensor offsets_;
  std::tuple<Tensor, Reading, Spec, Index, Coordinates> read_from_;
  Tensor stored_;
  Tensor read_;
  Index image_ = 0;
  Index selected_ = -1;
  bool keeps_windows_ = false;
};

}  // namespace fovea::ui
