#pragma once

#include "core/offers/profile.h"
#include "core/op/run.h"
#include "core/render/arrangement.h"
#include "ui/document/results.h"

namespace fovea::ui {

/// Stands in for an input's position where the output is meant. A selected tensor counts as an output.
inline constexpr int kOutput = -1;

struct Pick {
  int side = kOutput;
  Dims index;

  bool operator==(const Pick&) const = default;
};

/// "[0, 3, 4, 0:3] = 12  40  7": the element, with its other colours if `channel_axis` is not -1.
QString readout_text(const Tensor& tensor, const Dims& index, int channel_axis);

/// What there is to say of a picked element.
struct Insight {
  std::optional<Pick> pick;
  Lines text;
  std::map<int, std::vector<Box>> related;  ///< By side: its sources, or the outputs that it feeds.
  std::optional<Profile> profile;
  std::optional<Curve> curve;
};

/// Follows the element under the mouse, or else the one last clicked, and explains it.
class Picker : public QObject {
  Q_OBJECT

 public:
  Picker(Document& document, Results& results);

  void hover(const std::optional<Pick>& pick);
  void pin(const Pick& pick);
  const std::optional<Pick>& pinned_pick() const { return pinned_; }
  /// Pins without moving any view.
  void resume(const Pick& pick);

  /// Tells which slice of the output is in view.
  void follow_view(const Arrangement& arrangement);

  /// Before any click this is the middle of that slice, so that there is always something to explain.
  std::optional<Pick> pick() const;
  bool is_hovering() const { return hovered_.has_value(); }
  /// The tensor or step whose element the picked one came from, or is; 0 if there is none.
  NodeId origin() const;
  /// Selects that, and picks the element in it.
  void follow_back();

  Tensor tensor_on(int side) const;
  const Insight& insight() const { return insight_; }

 signals:
  void changed();
  /// For views whose sliders should move to show the element.
  void pinned();

 private:
  std::optional<std::pair<NodeId, Dims>> origin_element() const;
  void refresh();

  Document& document_;
  Results& results_;
  NodeId node_ = 0;
  std::optional<Pick> hovered_;
  std::optional<Pick> pinned_;
  Arrangement in_view_;
  bool announce_pin_ = false;
  std::pair<std::optional<Pick>, Tensor> requested_;
  Insight insight_;
  Job job_;
};

}  // namespace fovea::ui
