#pragma once

#include <QRectF>
#include <QStringList>
#include <map>

#include "core/engine/workspace.h"
#include "core/render/arrangement.h"
#include "core/render/colours.h"
#include "core/render/ranges.h"
#include "core/render/tile_order.h"

// How the user has chosen to look at a workspace. It is saved with it, but is no part of the undo history.
namespace fovea::ui {

/// The part of a plane that a view showed, and how large.
struct Framing {
  double scale = 1;
  QRectF cells;

  bool operator==(const Framing&) const = default;
};

/// What is not set is automatic.
struct ViewChoices {
  std::optional<Arrangement> arrangement;
  Dims position;
  std::optional<ColourMap> map;
  std::optional<std::pair<double, double>> range;
  RangeRule rule = RangeRule::bulk;  ///< Unless there is a range.
  std::optional<Framing> framing;
  TileSort sort = TileSort::position;

  bool operator==(const ViewChoices&) const = default;
};

enum class InputMode { windows, path, batch };
enum class OutputMode { patches, seen, visits, all_visits };

struct StepView {
  std::optional<bool> special;  ///< Whether it shows its element map, its bars or every library.
  InputMode input = InputMode::windows;
  OutputMode output = OutputMode::patches;
  bool shows_unread = false;
  bool shows_moves = false;
  std::optional<double> least_score;
  bool shows_changes = false;  ///< Which of a fill's two special views it is.

  bool operator==(const StepView&) const = default;
};

/// How a tensor or a step's result is laid over images.
struct Overlay {
  NodeId images = 0;
  double opacity = 0.6;
  bool is_smooth = true;
};

enum class ComparisonMode { side_by_side, wipe, flicker };
enum class Background { light, dark, transparent };

/// A parameter going from one value to another, each in the parameter's own syntax.
struct Sweep {
  std::string parameter;
  std::string from;
  std::string to;
  Index frames = 10;

  bool operator==(const Sweep&) const = default;
};

/// The ids in a list with commas. A label such as `Output histogram` stands for its id, `output-histogram`.
inline QStringList view_ids_in(const QString& list) {
  QStringList ids;
  for (const QString& name : list.split(',')) {
    if (!name.trimmed().isEmpty()) ids << name.simplified().toLower().replace(' ', '-');
  }
  return ids;
}

/// How a figure is laid out for print. What is 0, empty or unset is automatic.
struct PageOptions {
  double millimetres = 0;
  double text_points = 0;
  Dims images;
  Index columns = 0;
  Lines tile_captions;
  Lines row_captions;
  Lines column_captions;
  std::optional<bool> stacks;
  std::optional<bool> has_letters;
  std::optional<bool> has_legend;
  std::optional<bool> has_rulers;

  bool operator==(const PageOptions&) const = default;
};

struct FigureOptions {
  QStringList views;  ///< By id; none means those of the stage.
  bool every_step = false;
  QString title;
  bool labels = true;
  bool colour_bar = true;
  bool caption = true;
  Background background = Background::light;
  double scale = 2;            ///< Pixels a unit, of which 96 make an inch.
  std::optional<Sweep> sweep;  ///< An animation without one follows the path.
  double frames_per_second = 2;
  PageOptions page;

  bool operator==(const FigureOptions&) const = default;
};

struct ViewState {
  std::map<QString, ViewChoices> choices;  ///< By a subject's key.
  std::map<NodeId, StepView> steps;
  std::map<NodeId, Overlay> overlays;
  ComparisonMode comparison_mode = ComparisonMode::side_by_side;
  double wipe = 0.5;
  QString panel = "explain";
  QString caption;
  FigureOptions figure;
  /// Set where nobody looks at the canvases, so that their sizes change no framing.
  bool keeps_framings = false;

  StepView of(NodeId step) const { return steps.contains(step) ? steps.at(step) : StepView(); }
};

}  // namespace fovea::ui
