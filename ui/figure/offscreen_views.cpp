#include "ui/figure/offscreen_views.h"

#include <cmath>
#include "ui/figure/view_panel.h"
#include "ui/panels/compare_panel.h"
#include "ui/panels/explain_panel.h"
#include "ui/panels/histogram_panel.h"
#include "ui/stage/compare_stage.h"
#include "ui/stage/stage.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/plot.h"

namespace fovea::ui {
namespace {

constexpr const char* kMapView = "map";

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
          a.clips_high || b.clips_high,
          a.has_nan || b.has_nan,
          a.has_infinity || b.has_infinity};
}

constexpr double kPlotAspect = 1.5;

Panel plot_panel(Plot& plot, const FigureOptions& options, int width) {
  plot.setFont(figure_font());
  plot.setFixedSize(width > 0 ? QSize(width, std::clamp(qRound(width / kPlotAspect), 130, 280))
                              : (options.every_step ? QSize(340, 220) : QSize(420, 280)));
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
    if (const auto* view = qobject_cast<TensorView*>(widget); view && view->canvas().picture().tensor) {
      if (view->canvas().picture().backdrop) views.push_back({kMapView, QObject::tr("Map alone"), widget});
      views.push_back({view->objectName(), view->canvas().accessibleName(), widget});
    }
    if (const auto* plot = dynamic_cast<Plot*>(widget); plot && !plot->data().series.empty())
      views.push_back({plot->objectName(), plot->accessibleName(), widget});
  }
  // Children come in the order of their stacking, which a splitter and a wipe both change.
  const auto rank = [](const auto& view) {
    return QStringList{kMapView, "output", "a", "b", "error-map"}.indexOf(view.id);
  };
  const auto others = std::stable_partition(views.begin(), views.end(), [this](const auto& view) {
    return stage_->isAncestorOf(view.widget) || compare_stage_->isAncestorOf(view.widget);
  });
  std::ranges::stable_sort(views.begin(), others, {}, rank);
  return views;
}

QStringList OffscreenViews::stage_view_ids() const {
  QStringList ids = ids_of(views_within(session_.comparison.is_open() ? *compare_stage_ : *stage_));
  ids.removeAll(kMapView);
  return ids;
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
    const Canvas& canvas = view->canvas();
    const Place place{session_.document.current(), named.id, image_};
    Extremes now{canvas.plane().dims(),
                 canvas.figure_cells(view->framing() ? std::optional(view->framing()->cells) : std::nullopt),
                 canvas.picture().colouring};
    const Extremes& before = extremes_.try_emplace(place, now).first->second;
    if (before.dims == now.dims) now.cells |= before.cells;
    now.colouring = covering(before.colouring, now.colouring);
    extremes_[place] = now;
  }
}

void OffscreenViews::show_image(Index image) {
  image_ = image;
  Index images = session_.glimpses.active() ? session_.glimpses.placing().in.images : 0;
  for (const NamedView& named : views_within(root_)) {
    auto* view = qobject_cast<TensorView*>(named.widget);
    if (!view || view->canvas().plane().dims().size() < 3) continue;
    const Plane& plane = view->canvas().plane();
    const AxisRole role = plane.arrangement().roles[0];
    if (role != AxisRole::slider && role != AxisRole::grid) continue;
    if (images == 0) images = plane.dims()[0];
    // The patches of one image may be as many as another batch has images.
    if (plane.dims()[0] == images && images > 1 && image < images) view->show_only(image);
  }
  if (image >= std::max<Index>(images, 1))
    refuse("images", "got {}; the batch has {}, counted from 0", image, std::max<Index>(images, 1));
}

// `level_with` is an image of the same height and width, whose scale and rows the view takes.
const OffscreenViews::Held& OffscreenViews::frame(const NamedView& named, const ViewPanel& panel, QSizeF most,
                                                  int width, const Canvas* level_with) {
  constexpr double kLargestCell = 48;
  Canvas& canvas = static_cast<TensorView*>(named.widget)->canvas();
  const Place place{session_.document.current(), named.id, image_};
  QRectF cells = panel.cells();
  Colouring colouring = canvas.picture().colouring;
  if (const auto other = extremes_.find(place); other != extremes_.end()) {
    if (other->second.dims == canvas.plane().dims() && !canvas.plane().has_several_tiles() && image_ < 0)
      cells |= other->second.cells;
    colouring = covering(colouring, other->second.colouring);
  }
  const QMarginsF& room = panel.room();
  double scale = std::min({most.width() / cells.width(), most.height() / cells.height(), kLargestCell});
  if (canvas.is_sheet()) scale = std::max(scale, least_sheet_scale(canvas.plane()));
  // Cells of a whole number of units come out equally large.
  if (scale >= 2) scale = std::round(scale);
  if (canvas.plane().arrangement().gaps) scale = std::max(scale, 500 / cells.width());
  if (width > 0)
    scale = std::max(1.0, width - room.left() - room.right()) /
            std::max(cells.width(), canvas.is_sheet() ? 0 : cells.height() / 2);
  if (level_with) scale = level_with->camera().scale;
  const QSizeF size = (cells.size() * scale).expandedTo({8, 8}).grownBy(room);
  Held fresh{{qCeil(size.width() - 1e-6), qCeil(size.height() - 1e-6)},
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
  return held;
}

std::vector<NamedView> OffscreenViews::wanted_views(const FigureOptions& options) const {
  const QStringList wanted = options.views.isEmpty() ? stage_view_ids() : options.views;
  std::vector<NamedView> views = available_views();
  if (views.empty()) fail("there is nothing to draw: no tensor or step with values is selected");
  std::erase_if(views, [&](const NamedView& view) { return !wanted.contains(view.id); });
  if (views.empty()) refuse("views", "has none of {}", ids_of(available_views()).join(", ").toStdString());
  return views;
}

// Side by side. The gaps between tiles depend on the width, so the shares settle in a second round.
std::vector<int> OffscreenViews::widths_for(const std::vector<NamedView>& views, const FigureOptions& options,
                                            const PagePlan& plan) const {
  std::vector<int> widths(views.size(), plan.block_width / static_cast<int>(views.size()));
  for (int round = 0; round < 2; ++round) {
    std::vector<PanelShape> shapes(views.size(), {{kPlotAspect, 1}, {}});
    for (std::size_t i = 0; i < views.size(); ++i) {
      auto* view = qobject_cast<TensorView*>(views[i].widget);
      if (!view) continue;
      const ViewPanel panel(*view, options, plan, false, std::max(8, widths[i]), false);
      shapes[i] = {panel.cells().size(), panel.room()};
    }
    widths = justified_widths(shapes, plan.block_width);
  }
  return widths;
}

Block OffscreenViews::panels(const FigureOptions& options, const PagePlan& plan) {
  constexpr int kNarrowPage = 480;
  require_results();
  const std::vector<NamedView> views = wanted_views(options);
  const bool wipes = session_.comparison.is_open() && session_.view.comparison_mode == ComparisonMode::wipe &&
                     views.size() > 1 && views[1].id == "b";
  const bool has_tiles = std::ranges::any_of(views, [](const NamedView& named) {
    const auto* view = qobject_cast<TensorView*>(named.widget);
    return !view || view->canvas().plane().across().gap > 0;
  });
  const bool is_narrow = plan.block_width > 0 && plan.block_width < kNarrowPage;
  Block block{.is_stacked =
                  views.size() == 1 ||
                  options.page.stacks.value_or(is_narrow && (has_tiles || options.page.images.size() > 1))};
  std::vector<int> widths(views.size(), plan.block_width);
  if (plan.block_width > 0 && !block.is_stacked) {
    std::vector<NamedView> apart = views;
    if (wipes) apart.erase(apart.begin());
    widths = widths_for(apart, options, plan);
    if (wipes) widths.insert(widths.begin(), int{widths[0]});
  }
  const Canvas* whole_image = nullptr;
  for (std::size_t i = 0; i < views.size(); ++i) {
    auto* view = qobject_cast<TensorView*>(views[i].widget);
    if (!view) {
      block.panels.push_back(plot_panel(static_cast<Plot&>(*views[i].widget), options, widths[i]));
      continue;
    }
    const bool may_lie_level = session_.attention.output_mode() != OutputMode::patches && widths[i] == 0 &&
                               !session_.comparison.is_open() && !view->framing() &&
                               !view->canvas().is_sheet();
    ViewPanel panel(*view, options, plan, views[i].id == kMapView, widths[i], block.is_stacked);
    const Held& held = frame(views[i], panel, options.every_step ? QSizeF(400, 240) : QSizeF(620, 360),
                             widths[i], may_lie_level ? whole_image : nullptr);
    whole_image = may_lie_level ? &view->canvas() : nullptr;
    block.panels.push_back(panel.record(held.colouring));
  }
  if (wipes) merge_wipe(block.panels, session_.view.wipe);
  return block;
}

}  // namespace fovea::ui
