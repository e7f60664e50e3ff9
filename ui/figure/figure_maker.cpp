#include "ui/figure/figure_maker.h"

#include <thread>

#include "core/engine/new_step.h"
#include "core/op/sweep.h"
#include "ui/document/gui_thread.h"
#include "ui/figure/captions.h"
#include "ui/figure/view_panel.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {
namespace {

Theme figure_theme(Background background) {
  Theme colours = make_theme(background == Background::dark);
  if (background != Background::dark)
    colours.canvas = colours.panel = QColor(255, 255, 255, background == Background::light ? 255 : 0);
  return colours;
}

}  // namespace

std::shared_ptr<FigureMaker> FigureMaker::make(const Snapshot& snapshot, QObject* owner) {
  return {new FigureMaker(snapshot, owner), [](FigureMaker* maker) { maker->deleteLater(); }};
}

void FigureMaker::settle(const Context& context) {
  // A result can start more work at the next turn of the event loop.
  for (int quiet_turns = 0; quiet_turns < 3;) {
    context.check();
    quiet_turns = on_gui_thread(this, context, [this] { return views_.is_busy(); }) ? 0 : quiet_turns + 1;
    if (quiet_turns == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::vector<NodeId> FigureMaker::shown_nodes(const FigureOptions& options) const {
  if (!options.every_step || snapshot_.comparison || snapshot_.workspace.steps.empty())
    return {snapshot_.selected};
  std::vector<NodeId> steps;
  for (const Step& step : snapshot_.workspace.steps) steps.push_back(step.id);
  return steps;
}

void FigureMaker::pose(NodeId node, const FigureOptions& options, std::optional<Index> frame) {
  Session& session = views_.session();
  Workspace workspace = snapshot_.workspace;
  for (const NodeId id : frame&& options.sweep ? shown_nodes(options) : std::vector<NodeId>()) {
    Step* step = workspace.step(id);
    const Sweep& sweep = *options.sweep;
    const Param* param = step ? step->op->param_named(sweep.parameter) : nullptr;
    if (!param && id == snapshot_.selected)
      refuse("sweep", "{} has no parameter '{}'", workspace.label(id), sweep.parameter);
    if (param)
      *step = with_argument(workspace, *step, param->name,
                            sweep_value(*param, sweep.from, sweep.to, sweep.frames, *frame), {}, false);
  }
  session.document.edit({}, workspace, node);
  session.document.select(node);
  if (snapshot_.pinned) session.picker.resume(*snapshot_.pinned);
  if (session.results.stopped()) session.results.compute();
}

void FigureMaker::pose_in_time(Index image, const FigureOptions& options, std::optional<Index> frame) {
  Session& session = views_.session();
  if (!session.attention.active()) return;
  const NodeId node = session.document.current();
  const StepView view = snapshot_.view.of(node);
  const bool follows_path = frame && !options.sweep;
  const bool shows_path =
      (follows_path && view.input == InputMode::windows) || (image >= 0 && view.input == InputMode::batch);
  session.attention.set_modes(shows_path ? InputMode::path : view.input, view.output);
  const Index saved = node == snapshot_.selected ? snapshot_.glimpse : -1;
  const Placing& placing = session.glimpses.placing();
  // Another image is shown at the same step of its path.
  const Index present =
      image < 0 || saved < 0
          ? saved
          : (placing.names_images ? -1 : saved + (image - snapshot_.image) * placing.per_image);
  session.glimpses.resume(image < 0 ? snapshot_.image : image, present);
  const Range path = session.glimpses.listed();
  if (follows_path && path.size() > 0) session.glimpses.select(std::min(path.start + *frame, path.stop - 1));
}

Index FigureMaker::frame_count(const FigureOptions& options, const Context& context) {
  Index frames = options.sweep ? options.sweep->frames : 1;
  for (const NodeId node : options.sweep ? std::vector<NodeId>() : shown_nodes(options)) {
    on_gui_thread(this, context, [=, this] { pose(node, options, std::nullopt); });
    settle(context);
    frames = std::max(frames, on_gui_thread(this, context, [this] {
                        const Session& session = views_.session();
                        return session.attention.active() && !session.comparison.is_open()
                                   ? session.glimpses.listed().size()
                                   : 1;
                      }));
  }
  if (frames < 1 || frames > kMostFrames)
    refuse("frames", "there would be {}; an animation has from 1 to {}", frames, kMostFrames);
  return frames;
}

void FigureMaker::arrange(NodeId node, Index image, const FigureOptions& options, std::optional<Index> frame,
                          const Context& context) {
  on_gui_thread(this, context, [=, this] { pose(node, options, frame); });
  settle(context);
  on_gui_thread(this, context, [=, this] { pose_in_time(image, options, frame); });
  settle(context);
  if (image < 0) return;
  on_gui_thread(this, context, [=, this] { views_.show_image(image); });
  settle(context);
}

Drawing FigureMaker::draw(const FigureOptions& options, std::optional<Index> frame, const Context& context) {
  if (frame.value_or(0) == 0) {
    frame_size_.reset();
    on_gui_thread(this, context, [this] { views_.hold_framing(); });
  }
  const std::vector<NodeId> nodes = shown_nodes(options);
  const Dims images = options.page.images.empty() ? Dims{-1} : options.page.images;
  const PagePlan plan(options.page, std::ssize(nodes) * std::ssize(images));
  std::vector<Block> blocks;
  for (Index i = 0; i < plan.blocks; ++i) {
    const NodeId node = nodes[i / images.size()];
    const Index image = images[i % images.size()];
    // A path only adds to its picture, so its last frame covers the others.
    const Range surveyed =
        options.sweep ? Range{1, options.sweep->frames} : Range{kMostFrames, kMostFrames + 1};
    for (Index later = surveyed.stop - 1; frame == 0 && later >= surveyed.start; --later) {
      arrange(node, image, options, later, context);
      on_gui_thread(this, context, [this] { views_.survey(); });
    }
    arrange(node, image, options, frame, context);
    blocks.push_back(on_gui_thread(this, context, [=, this] {
      const ThemeOverride colours(figure_theme(options.background));
      return views_.panels(options, plan);
    }));
  }
  Drawing drawing = on_gui_thread(this, context, [=, this, size = frame_size_]() mutable {
    const ThemeOverride colours(figure_theme(options.background));
    const Captions captions = captions_for(
        views_.session(), nodes, frame && options.sweep ? options.sweep->parameter : "", views_.remarks());
    for (Index i = 0; i < plan.blocks; ++i) {
      const Index image = images[i % images.size()];
      QStringList own = {image < 0 || !options.page.column_captions.empty() ? "" : tr("image %1").arg(image),
                         captions.headings[i / std::ssize(images)]};
      own.removeAll("");
      if (options.labels) blocks[i].heading = own.join(",  ");
      if (plan.blocks > 1 && !options.page.tile_captions.empty())
        blocks[i].heading = caption_for(options.page.tile_captions, i, plan.blocks, image < 0 ? i : image);
    }
    return lay_out_figure(blocks, captions.shared, options, plan, size);
  });
  frame_size_ = drawing.size;
  return drawing;
}

FigureMaker::ViewNames FigureMaker::view_names(const Context& context) {
  on_gui_thread(this, context, [this] { pose(snapshot_.selected, {}, std::nullopt); });
  settle(context);
  return on_gui_thread(this, context, [this] {
    return ViewNames{views_.available_views(), views_.stage_view_ids()};
  });
}

}  // namespace fovea::ui
