#pragma once

#include "core/placement/places.h"
#include "ui/document/results.h"
#include "ui/document/view_state.h"

namespace fovea::ui {

/// The glimpses of the selected step, if its op offers a placement. The canvas and the table both edit
/// through it.
class GlimpseEditor : public QObject {
  Q_OBJECT

 public:
  GlimpseEditor(Document& document, Results& results, ViewState& view);

  bool active() const { return static_cast<bool>(places_); }
  const Placing& placing() const { return placing_; }
  const Tensor& places() const { return places_; }
  /// The locations that those are read from.
  const Tensor& stored() const { return stored_; }
  /// The same as the step has them, before a table's rows are matched to the images.
  const Tensor& source() const { return std::get<Tensor>(read_from_); }
  /// Empty unless the places have labels or scores.
  const BoxNotes& notes() const;
  /// "cat 0.98"; empty without notes.
  QString name_of(Index glimpse) const;
  /// Which of the glimpse colours it has: that of its label, or else of its place among its image's.
  Index colour_of(Index glimpse) const;

  std::optional<double> least_score() const { return view_.of(step_).least_score; }
  void set_least_score(std::optional<double> score);
  bool is_shown(Index glimpse) const;
  /// The first `most` of an image's glimpses that are no padding, and that their scores do not hide.
  Dims shown_of(Index image, Index most = kMaxIndex) const;

  /// Whether the user is being asked what the places' numbers mean.
  bool asks_convention() const { return active() && asks_convention_; }
  void set_asks_convention(bool asks);
  Place place(Index glimpse) const { return place_at(places_, placing_, glimpse); }
  Point anchor(Index glimpse) const { return anchor_of(placing_, place(glimpse)); }
  /// Nothing for a place that is not a number.
  std::optional<Footprint> footprint(Index glimpse, Index level = 0) const;

  /// The image of the batch whose glimpses are listed.
  Index image() const { return image_; }
  void show_image(Index image);
  Range listed() const;

  /// -1 for none.
  Index selected() const { return active() ? selected_ : -1; }
  void select(Index glimpse);

  /// Goes to an image and a glimpse, even before the places are there.
  void resume(Index image, Index glimpse);

  bool keeps_footprints() const { return keeps_footprints_; }
  void set_keeps_footprints(bool keeps) { keeps_footprints_ = keeps; }

  void add(Index image, const Place& place, int gesture = -1);
  void move(Index glimpse, const Place& place, int gesture = -1);
  /// The op decides what that stands for, which may change the other glimpses too.
  void reshape(const QString& name, Index glimpse, const Footprint& to, int gesture = -1);
  void remove(Index glimpse);

 signals:
  void changed();
  /// The least score has changed.
  void shown_changed();
  void refused(const QString& message);
  /// The user wants to take the locations from a file, or write them to one.
  void load_asked();
  void save_asked();

 private:
  void refresh();
  bool commit(const QString& name, const Tensor& places, const Arguments& arguments, int gesture);

  Document& document_;
  Results& results_;
  ViewState& view_;
  NodeId step_ = 0;
  Placing placing_;
  Tensor places_;
  std::tuple<Tensor, Reading, Spec, Index, Lines> read_from_;
  Tensor stored_;
  Tensor read_;
  Dims label_numbers_;
  bool asks_convention_ = false;
  Index image_ = 0;
  Index selected_ = -1;
  bool keeps_footprints_ = false;
};

}  // namespace fovea::ui
