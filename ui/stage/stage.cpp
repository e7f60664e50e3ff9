#include "ui/stage/stage.h"

#include <QVBoxLayout>

#include "core/base/update.h"
#include "core/engine/new_step.h"
#include "core/ops/registry.h"
#include "ui/tools/pick_tool.h"
#include "ui/tools/tile_captions.h"
#include "ui/views/offer_views.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

bool is_picture(const Input& input) { return input.kind != InputKind::places; }

Index most_pictured_inputs() {
  Index most = 1;
  for (const Op& op : all_ops()) most = std::max(most, std::ranges::count_if(op.inputs, is_picture));
  return most;
}

}  // namespace

void Stage::Pane::show(const PaneContent& content, int side) const {
  pick->set_side(content.is_pickable ? side : PickTool::kNoSide);
  indices->show(content.numbers_tiles, content.subject.axis_names);
  view->set_title(content.title, content.detail);
  view->set_stale(content.is_stale);
  if (!content.subject.tensor) return view->show_message(content.message, content.is_error);
  view->canvas().set_fit_room(content.room, content.overhang);
  view->show_subject(content.subject);
}

Stage::Stage(Session& session) : session_(session), left_(new QWidget) {
  setHandleWidth(1);
  setChildrenCollapsible(false);
  StageParts parts{.input_column = make_layout<QVBoxLayout>(left_, {}, 1)};
  for (Index number = 1; number <= most_pictured_inputs(); ++number) {
    inputs_.push_back(number == 1 ? make_pane("input", tr("Input"))
                                  : make_pane(QString("input-%1").arg(number), tr("Input %1").arg(number)));
    parts.input_column->addWidget(parts.inputs.emplace_back(inputs_.back().view), 1);
  }
  output_ = make_pane("output", tr("Output"));
  parts.output = output_.view;
  addWidget(left_);
  addWidget(output_.view);
  setStretchFactor(0, 3);
  setStretchFactor(1, 2);

  views_ = make_offer_views(session, parts);
  for (OfferView* view : views_) {
    view->setParent(this);
    connect(view, &OfferView::changed, this, &Stage::refresh);
  }
  session.on_change(this, &Stage::refresh);
  connect(inputs_[0].view, &TensorView::colouring_changed, this, &Stage::refresh, Qt::QueuedConnection);
  const auto follow_output = [this] {
    if (output_.pick->side() == kOutput)
      session_.picker.follow_view(output_.view->canvas().plane().arrangement());
  };
  connect(&output_.view->canvas(), &Canvas::view_changed, this, follow_output, Qt::QueuedConnection);
  connect(output_.view, &TensorView::slice_asked, this, [this](const QString& index) {
    Workspace workspace = session_.document.workspace();
    const NodeId slice = add_slice(workspace, session_.document.current(), index.toStdString());
    session_.document.edit(tr("Keep slice"), workspace, slice);
  });
  connect(output_.view, &TensorView::patches_asked, this, &Stage::show_as_patches);
  connect(&session.picker, &Picker::pinned, this, &Stage::reveal_pick);
  refresh();
}

Stage::Pane Stage::make_pane(const QString& id, const QString& name) {
  auto* view = new TensorView(id, name, session_.view);
  Canvas& canvas = view->canvas();
  const Pane pane{view, new PickTool(canvas, session_.picker), new TileIndices(canvas)};
  canvas.add_layer(pane.pick);
  canvas.add_layer(pane.indices);
  connect(&canvas, &Canvas::focused, this, [this, &canvas] { last_used_ = &canvas; });
  return pane;
}

Canvas& Stage::active_canvas() const {
  if (last_used_ && last_used_->isVisible()) return *last_used_;
  return (inputs_[0].view->isVisible() ? inputs_[0] : output_).view->canvas();
}

Canvas& Stage::canvas_for_zoom() const {
  const QList<Canvas*> canvases = findChildren<Canvas*>();
  const auto pointed = std::ranges::find_if(canvases, &QWidget::underMouse);
  return pointed == canvases.end() ? active_canvas() : **pointed;
}

const Canvas* Stage::canvas_of(int side) const {
  if (side == output_.pick->side()) return &output_.view->canvas();
  const auto pane = std::ranges::find_if(
      inputs_, [&](const Pane& p) { return p.view->isVisible() && p.pick->side() == side; });
  return pane == inputs_.end() ? nullptr : &pane->view->canvas();
}

void Stage::refresh() {
  const Step* step = session_.document.current_step();
  left_->setVisible(step != nullptr);
  for (OfferView* view : views_) view->begin(step);
  if (update_changes(favours_output_, std::ranges::any_of(views_, &OfferView::favours_output)))
    setSizes(favours_output_ ? QList{20000, 30000} : QList{30000, 20000});
  const std::vector<int> shown = step ? shown_inputs(*step) : std::vector<int>();
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const Pane& pane = inputs_[i];
    pane.view->setVisible(i < shown.size());
    i < shown.size() ? pane.show(input_content(*step, shown[i], pane.view), shown[i])
                     : pane.view->show_message({});
  }
  PaneContent content = step ? output_content(*step) : tensor_content();
  for (OfferView* view : views_) view->change_shown(content);
  content.subject.is_node = content.is_pickable &&
                            content.subject.tensor == session_.results.tensor_of(session_.document.current());
  output_.show(content, kOutput);
  if (update_changes(indexed_, {session_.document.current(),
                                content.subject.is_node && content.subject.tensor.rank() > 0}))
    output_.view->show_index_field(!step && indexed_.second);
  for (OfferView* view : views_) view->finish();
}

std::vector<int> Stage::shown_inputs(const Step& step) const {
  std::vector<int> shown;
  if (std::ranges::any_of(views_, &OfferView::replaces_inputs)) return shown;
  for (int i = 0; i < std::ssize(step.inputs); ++i) {
    if (is_picture(step.op->inputs[i]) && !std::holds_alternative<std::monostate>(step.inputs[i]))
      shown.insert(i == step.op->main_input() ? shown.begin() : shown.end(), i);
  }
  return shown;
}

PaneContent Stage::tensor_content() const {
  const LoadedTensor* loaded = session_.document.workspace().tensor(session_.document.current());
  if (!loaded) return {.message = tr("Open an image or tensor, drop one here, or add a step to try an op.")};
  return {
      .title = tr("Tensor"),
      .detail = qs(loaded->name + "   " + spec_text(loaded->tensor.spec())),
      .subject = {.key = QString::number(loaded->id), .tensor = loaded->missing ? Tensor() : loaded->tensor},
      .message = tr("Its file is missing. File ▸ Relink finds it again."),
      .is_error = true};
}

PaneContent Stage::input_content(const Step& step, int input, TensorView* pane) const {
  const Workspace& workspace = session_.document.workspace();
  const auto* source = std::get_if<NodeId>(&step.inputs[input]);
  const StepResult* result = session_.results.current();
  const Tensor tensor =
      source ? session_.results.tensor_of(*source) : (result ? result->call.inputs[input] : Tensor());
  const QString label = qs(workspace.label(step.inputs[input]));
  PaneContent content{
      .pane = pane,
      .title = qs(step.op->inputs[input].name),
      .detail = tensor ? label + "   " + qs(spec_text(tensor.spec())) : label,
      .subject = {QString("%1 input %2 from %3").arg(step.id).arg(input).arg(source ? *source : 0), tensor},
      .is_stale = source && workspace.step(*source) && !session_.results.is_fresh(*source)};
  for (OfferView* view : views_) {
    if (tensor) view->change_input(input, content);
  }
  return content;
}

PaneContent Stage::output_content(const Step& step) const {
  const Results& results = session_.results;
  const StepResult* result = results.of(step.id);
  const bool is_stopped = results.stopped() && !results.is_fresh(step.id);
  PaneContent content{.pane = output_.view, .title = tr("Output"), .is_stale = !results.is_fresh(step.id)};
  if (result && result->error) {
    content.message = QString::fromUtf8(result->error->what());
    content.is_error = true;
  } else if (result && result->output) {
    content.detail = qs(spec_text(result->output.spec()));
    content.subject = {QString("%1 output").arg(step.id), result->output};
    for (OfferView* view : views_) view->change_output(*result, content);
  } else if (!is_stopped) {
    content.message = tr("Computing…");
  }
  if (is_stopped) content.detail = tr("stopped; F5 computes it");
  return content;
}

void Stage::show_as_patches() {
  const Tensor tokens = output_.view->canvas().picture().tensor;
  const std::optional<PatchGrid> grid = patch_grid_of(tokens);
  if (!grid)
    return session_.prompts.ask(
        "patches", {tr("No grid of patches fits the shape %1.").arg(qs(tokens.spec().shape.text()))});
  Workspace workspace = session_.document.workspace();
  const NodeId last = add_patch_grid(workspace, session_.document.current(), tokens.dims(), *grid);
  session_.document.edit(tr("Tokens as patches"), workspace, last);
}

void Stage::reveal_pick() {
  const Insight insight = session_.picker.insight();
  std::vector<Pane> panes = inputs_;
  panes.push_back(output_);
  for (const Pane& pane : panes) {
    const int side = pane.pick->side();
    if (insight.pick && insight.pick->side == side) pane.view->reveal(Box::of_element(insight.pick->index));
    if (insight.related.contains(side) && !insight.related.at(side).empty())
      pane.view->reveal(insight.related.at(side)[0]);
  }
}

}  // namespace fovea::ui
