#include "ui/figure/offscreen_views.h"

#include "ui/panels/compare_panel.h"
#include "ui/panels/explain_panel.h"
#include "ui/panels/histogram_panel.h"
#include "ui/stage/compare_stage.h"
#include "ui/stage/stage.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/plot.h"

namespace fovea::ui {
namespace {

QRectF cells_in_figure(TensorView& view) {
  return view.canvas().figure_cells(view.framing() ? std::optional(view.framing()->cells) : std::nullopt);
}

// A page grows rather than let its images become specks, until it would take too much memory.
double least_sheet_scale(const Plane& sheet) {
  constexpr double kLeastTile = 64;
  constexpr double kLongestSide = 4000;
  return std::min(
      kLeastTile / static_cast<double>(std::max(sheet.down().extent, sheet.across().extent)),
      kLongestSide / static_cast<double>(std::max(sheet.down().length(), sheet.across().length())));
}

Colouring covering(const Colouring& a, const Colouring& b) {
  const double lo = std::min(a.lo, b.lo);
  const double hi = std::max(a.hi, b.hi);
  const bool diverges = a.map != b.map && (a.map == ColourMap::diverging || b.map == ColourMap::diverging);
  return {diverges ? ColourMap::diverging : a.map,
          diverges ? -std::max(-lo, hi) : lo,
          diverges ? std::max(-lo, hi) : hi,
          a.photo == b.photo ? a.photo : nullptr,
          a.knee,
          a.tiles,
          a.clips_low || b.clips_low,
          a.clips_high || b.clips_high};
}

// What the sliders say on screen.
QString slice_text(const Plane& plane) {
  QStringList parts;
  for (std::size_t axis = 0; axis < plane.dims().size(); ++axis) {
    const bool picks = plane.arrangement().roles[axis] == AxisRole::slider && plane.dims()[axis] > 1;
    parts << (picks ? QString::number(plane.arrangement().position[axis]) : ":");
  }
  while (!parts.isEmpty() && parts.last() == ":") parts.removeLast();
  return parts.isEmpty() ? "" : " at [" + parts.join(", ") + "]";
}

Panel plot_panel(Plot& plot, const FigureOptions& options) {
  plot.setFont(figure_font());
  plot.setFixedSize(options.every_step ? QSize(340, 220) : QSize(420, 280));
  return {plot.accessibleName(), {}, Drawing::record(plot.size(), figure_font(), [&](QPainter& painter) {
            plot.paint_scene(painter);
          })};
}

// B over the right part of A.
void merge_wipe(std::vector<Panel>& panels, double share) {
  Panel& a = panels[0];
  const QSize size = a.content.size;
  const double edge = std::round(size.width() * share);
  for (Drawing::Mark& mark : a.content.marks) mark.clip.setRight(std::min(mark.clip.right(), edge));
  std::erase_if(a.content.marks, [](const Drawing::Mark& mark) { return mark.clip.isEmpty(); });
  a.content.add(panels[1].content, {}, edge);
  a.content.add(Drawing::record(size, {},
                                [&](QPainter& painter) {
                                  painter.fillRect(QRectF(edge - 0.5, 0, 1, size.height()), Qt::gray);
                                }),
                {});
  panels.erase(panels.begin() + 1);
}

}  // namespace

QStringList ids_of(const std::vector<NamedView>& views) {
  QStringList ids;
  for (const NamedView& view : views) ids << view.id;
  return ids;
}

OffscreenViews::OffscreenViews(Snapshot snapshot)
    : session_(*snapshot.backend), stage_(new Stage(session_)), compare_stage_(new CompareStage(session_)) {
  auto* column = make_layout<QVBoxLayout>(&root_);
  for (QWidget* part : std::initializer_list<QWidget*>{stage_, compare_stage_, new HistogramPanel(session_),
                                                       new ExplainPanel(session_.picker, session_.document),
                                                       new ComparePanel(session_.comparison)})
    column->addWidget(part);
  root_.setAttribute(Qt::WA_DontShowOnScreen);
  root_.setAttribute(Qt::WA_QuitOnClose, false);
  // Qt would still paint them for the screen, after every change.
  root_.setUpdatesEnabled(false);
  root_.show();
  snapshot.view.keeps_framings = true;
  session_.restore(snapshot);
  std::ranges::copy_if(Job::all(), std::back_inserter(jobs_),
                       [this](Job* job) { return std::ranges::count(other_jobs_, job) == 0; });
}

bool OffscreenViews::is_busy() const { return std::ranges::any_of(jobs_, &Job::busy); }

std::vector<NamedView> OffscreenViews::views_within(const QWidget& part) const {
  const QWidget* unused = session_.comparison.is_open() ? stage_ : compare_stage_;
  std::vector<NamedView> views;
  for (QWidget* widget : part.findChildren<QWidget*>()) {
    if (!widget->isVisible() || unused->isAncestorOf(widget)) continue;
    if (const auto* view = qobject_cast<TensorView*>(widget); view && view->canvas().picture().tensor)
      views.push_back({view->objectName(), view->canvas().accessibleName(), widget});
    if (const auto* plot = dynamic_cast<Plot*>(widget); plot && !plot->data().series.empty())
      views.push_back({plot->objectName(), plot->accessibleName(), widget});
  }
  // Children come in the order of their stacking, which a splitter and a wipe both change.
  const auto rank = [](const auto& view) {
    return QStringList{"output", "a", "b", "error-map"}.indexOf(view.id);
  };
  const auto others = std::stable_partition(views.begin(), views.end(), [this](const auto& view) {
    return stage_->isAncestorOf(view.widget) || compare_stage_->isAncestorOf(view.widget);
  });
  std::ranges::stable_sort(views.begin(), others, {}, rank);
  return views;
}

QStringList OffscreenViews::stage_view_ids() const {
  return ids_of(views_within(session_.comparison.is_open() ? *compare_stage_ : *stage_));
}

QStringList OffscreenViews::remarks() const {
  QStringList all;
  for (const OfferView* view : stage_->views()) all << view->remarks();
  return all;
}

void OffscreenViews::require_results() const {
  const Workspace& workspace = session_.document.workspace();
  if (session_.results.stopped()) throw Cancelled();
  for (const NodeId id : workspace.needed_for(session_.document.current())) {
    const StepResult* result = session_.results.of(id);
    if (result && result->error) refuse(workspace.label(id), "{}", result->error->what());
    if (workspace.tensor(id) && workspace.tensor(id)->missing)
      fail("the file of {} is missing", workspace.label(id));
  }
  QStringList failures = {session_.comparison.failure()};
  for (const OfferView* view : stage_->views()) failures << view->failure();
  for (const QString& failure : failures) {
    if (!failure.isEmpty()) fail("{}", failure.toStdString());
  }
}

void OffscreenViews::survey() {
  for (const auto& named : views_within(root_)) {
    auto* view = qobject_cast<TensorView*>(named.widget);
    if (!view) continue;
    Extremes now{view->canvas().plane().dims(), cells_in_figure(*view), view->canvas().picture().colouring};
    const Extremes& before = extremes_.try_emplace({session_.document.current(), view}, now).first->second;
    if (before.dims == now.dims) now.cells |= before.cells;
    now.colouring = covering(before.colouring, now.colouring);
    extremes_[{session_.document.current(), view}] = now;
  }
}

// `level_with` is an image of the same height and width, whose scale and rows the view takes.
void OffscreenViews::frame(TensorView& view, const FigureOptions& options, const Canvas* level_with) {
  constexpr double kLargestCell = 48;
  Canvas& canvas = view.canvas();
  const Place place{session_.document.current(), &view};
  QRectF cells = cells_in_figure(view);
  Colouring colouring = canvas.picture().colouring;
  if (const auto other = extremes_.find(place); other != extremes_.end()) {
    if (other->second.dims == canvas.plane().dims()) cells |= other->second.cells;
    colouring = covering(colouring, other->second.colouring);
  }
  const QMarginsF room = options.labels ? canvas.fit_room() : QMarginsF(6, 6, 6, 6);
  const QSizeF most = options.every_step ? QSizeF(400, 240) : QSizeF(620, 360);
  double scale = std::min({most.width() / cells.width(), most.height() / cells.height(), kLargestCell});
  if (canvas.is_sheet()) scale = std::max(scale, least_sheet_scale(canvas.plane()));
  // Cells of a whole number of units come out equally large.
  if (scale >= 2) scale = std::round(scale);
  if (level_with) scale = level_with->camera().scale;
  const QSizeF size = (cells.size() * scale).expandedTo({8, 8}).grownBy(room);
  Held fresh{{qCeil(size.width()), qCeil(size.height())},
             canvas.plane().dims(),
             Camera::fitting(cells, QRectF({}, size) - room, scale),
             colouring};
  if (level_with) {
    fresh.size.setHeight(level_with->height());
    fresh.camera.origin.setY(level_with->camera().origin.y());
  }
  const Held& held = held_.try_emplace(place, fresh).first->second;
  canvas.setFixedSize(held.size);
  canvas.set_camera(held.dims == fresh.dims
                        ? held.camera
                        : Camera::fitting(cells, QRectF({}, QSizeF(held.size)) - room, kLargestCell));
}

Panel OffscreenViews::panel_of(const TensorView& view, const FigureOptions& options) const {
  Canvas& canvas = view.canvas();
  Picture picture = canvas.picture();
  const auto put_back = qScopeGuard([&canvas, own = picture] { canvas.set_picture(own, true); });
  if (!picture.colouring.tiles) picture.colouring = held_.at({session_.document.current(), &view}).colouring;
  canvas.set_picture(picture, true);

  Colouring colouring = picture.colouring;
  if (picture.plane.channels() > 1) colouring.map = ColourMap::grey;
  const bool is_plain_photo =
      picture.plane.channels() > 1 && (colouring.photo || (colouring.lo == 0 && colouring.hi == 255));
  return {view.title().left(1).toUpper() + view.title().mid(1), view.detail() + slice_text(picture.plane),
          Drawing::record(canvas.size(), figure_font(),
                          [&](QPainter& painter) { canvas.paint_figure(painter, options.labels); }),
          is_plain_photo ? std::nullopt : std::optional(colouring)};
}

std::vector<Panel> OffscreenViews::panels(const FigureOptions& options) {
  require_results();
  const QStringList wanted = options.views.isEmpty() ? stage_view_ids() : options.views;
  std::vector<Panel> panels;
  const Canvas* whole_image = nullptr;
  for (const auto& [id, label, widget] : views_within(root_)) {
    if (!wanted.contains(id)) continue;
    auto* view = qobject_cast<TensorView*>(widget);
    if (view) {
      const bool may_lie_level = session_.attention.output_mode() != OutputMode::patches &&
                                 !session_.comparison.is_open() && !view->framing() &&
                                 !view->canvas().is_sheet();
      frame(*view, options, may_lie_level ? whole_image : nullptr);
      whole_image = may_lie_level ? &view->canvas() : nullptr;
    }
    panels.push_back(view ? panel_of(*view, options) : plot_panel(static_cast<Plot&>(*widget), options));
  }
  if (panels.empty() && available_views().empty())
    fail("there is nothing to draw: no tensor or step with values is selected");
  if (panels.empty()) refuse("views", "has none of {}", ids_of(available_views()).join(", ").toStdString());
  const bool wipes = session_.comparison.is_open() && session_.view.comparison_mode == ComparisonMode::wipe;
  if (wipes && panels.size() > 1 && panels[1].name == "B") merge_wipe(panels, session_.view.wipe);
  return panels;
}

}  // namespace fovea::ui
