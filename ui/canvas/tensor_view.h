#pragma once

#include <QTimer>
#include <QWidget>
#include <map>

#include "ui/canvas/canvas.h"
#include "ui/document/view_state.h"

class QBoxLayout;

class QLabel;

namespace fovea::ui {

class AxisSliders;
class IndexField;
class ViewBar;

/// What a view is asked to show.
struct Subject {
  QString key;  ///< The user's choices of axes, colours and zoom are remembered under it.
  Tensor tensor;
  Tensor marks;
  std::optional<Colouring> colouring;      ///< Replaces the automatic one.
  std::optional<Arrangement> arrangement;  ///< Where the op knows better than the guess.
  std::optional<ColourMap> map;
  bool keeps_peaks = false;
  std::shared_ptr<const Backdrop> backdrop;
  QStringList axis_names;  ///< For the sliders, from the first axis on.
  bool is_node = false;  ///< Whether it is the selected tensor or result as it is, which steps can be put on.

  bool operator==(const Subject&) const = default;
};

/// A canvas with its title, sliders and view bar.
class TensorView : public QWidget {
  Q_OBJECT

 public:
  /// Workspaces store the id, so it never changes.
  TensorView(const QString& id, const QString& name, ViewState& state);

  Canvas& canvas() const { return *canvas_; }
  void set_title(const QString& title, const QString& detail);
  const QString& title() const { return title_text_; }
  QString detail() const;
  void add_to_header(QWidget* widget);
  /// Nothing while the plane is kept fitted.
  const std::optional<Framing>& framing() { return choices().framing; }

  void show_subject(const Subject& subject);
  void show_message(const QString& message, bool is_error = false);
  /// Dims the picture, unless it is brought up to date at once.
  void set_stale(bool stale);

  /// Moves the sliders as little as it takes to show part of the box.
  void reveal(const Box& box);
  void set_position(int axis, Index position);
  /// Shows one position of the first axis, whatever role that had.
  void show_only(Index position);
  /// For a loaded tensor. A step's output has its field only on request, since it has less room.
  void show_index_field(bool shown);
  /// Takes over the other's axes, sliders, zoom and pan, if their tensors have one shape.
  void follow(TensorView& leader, bool shares_colours);

 signals:
  void colouring_changed();
  /// A slider has moved.
  void slid(int axis, Index position);
  void slice_asked(const QString& index);
  void patches_asked();

 private:
  ViewChoices& choices() { return state_.choices[subject_.key]; }
  void frame(const std::optional<Framing>& framing);
  Arrangement arrangement();
  void rearrange(const std::optional<Arrangement>& arrangement);
  void refresh();
  void present(const Subject& subject, const Plane& plane, Colouring colouring);
  void go_to(const Box& box, const std::vector<bool>& is_single);
  /// False while the order is still being worked out.
  bool sort_tiles(Plane& plane);
  void connect_bar();

  ViewState& state_;
  Subject subject_;
  QString shown_key_;
  QString title_text_;
  std::tuple<std::uint64_t, Index, Index, RangeRule, Index, bool, Plane> measured_part_;
  Colouring measured_;
  QLabel* title_;
  QLabel* detail_;
  QBoxLayout* header_;
  Canvas* canvas_;
  AxisSliders* sliders_;
  IndexField* index_;
  std::tuple<QString, Dims, Arrangement> first_look_;  ///< Kept while the values change under an edit.
  std::tuple<Tensor, Plane, TileSort> sorted_;
  std::shared_ptr<const Dims> tile_order_;
  ViewBar* bar_;
  QTimer stale_delay_;
  Job statistics_job_;
};

}  // namespace fovea::ui
