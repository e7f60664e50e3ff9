#include "ui/stage/stage.h"

#include "core/base/update.h"
#include "core/tensor/layout.h"
#include "ui/tools/pick_tool.h"
#include "ui/tools/tile_captions.h"
#include "ui/views/classes/class_view.h"
#include "ui/views/density/seed_view.h"
#include "ui/views/placement/fill_layer.h"
#include "ui/views/placement/glimpse_tool.h"
#include "ui/views/placement/path_layer.h"
#include "ui/views/placement/ruler_layer.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/segments.h"

namespace fovea::ui {
namespace {

constexpr int kMostInputsShown = 3;
constexpr Index kSheetColumns = 5;
constexpr QMarginsF kPlainRoom{14, 6, 14, 24};

// On screen a long sheet scrolls. A figure has to hold it all, so there it grows both ways.
Index sheet_columns_for(Index images, bool is_for_figure) {
  const auto square = static_cast<Index>(std::ceil(std::sqrt(images)));
  return is_for_figure && square > kSheetColumns ? static_cast<Index>(std::ceil(std::sqrt(2 * images)))
                                                 : std::min(kSheetColumns, square);
}

// One image of the batch at a time, the way the op reads it.
Arrangement batch_arrangement(const Spec& spec, const ImageGeometry& images) {
  const bool has_channels =
      spec.shape.rank() == 4 || (spec.shape.rank() == 3 && images.images == 1 &&
                                 spec.shape[images.channels_first ? 0 : 2] == images.channels &&
                                 spec.shape[1] == (images.channels_first ? images.height : images.width));
  Arrangement arrangement =
      image_arrangement(spec, !has_channels ? "hw" : (images.channels_first ? "chw" : "hwc"));
  std::ranges::replace(arrangement.roles, AxisRole::grid, AxisRole::slider);
  return arrangement;
}

// The glimpses of one image side by side, with a retina's levels across.
Arrangement glimpse_arrangement(const Spec& spec, const GlimpseGeometry& geometry, bool by_image) {
  Arrangement arrangement = image_arrangement(spec, geometry.in.channels_first ? "chw" : "hwc");
  std::ranges::replace(arrangement.roles, AxisRole::grid, AxisRole::slider);
  for (int axis = by_image ? 1 : 0; axis < spec.shape.rank() - 3; ++axis) {
    if (spec.shape[axis] > 1) arrangement.roles[axis] = AxisRole::grid;
  }
  return arrangement;
}

// Positions are no colours, so channels go side by side.
Arrangement map_arrangement(const Tensor& positions) {
  Arrangement arrangement = guess_arrangement(positions.spec());
  const int axis = arrangement.axis_with(AxisRole::channels);
  if (axis >= 0)
    arrangement.assign(positions.dims(), axis,
                       positions.dims()[axis] > 1 ? AxisRole::grid : AxisRole::slider);
  return arrangement;
}

bool has_image_axis(const Signature& signature) {
  return signature.spec(signature.op->input_with(InputRole::offsets)).shape.rank() == 3;
}

std::optional<Arrangement> op_arrangement(const Signature& signature, const Spec& spec, bool is_glimpses) {
  if (!signature.op->windows) return std::nullopt;
  const GlimpseGeometry geometry = signature.op->windows(signature);
  return is_glimpses ? glimpse_arrangement(spec, geometry, has_image_axis(signature))
                     : batch_arrangement(spec, geometry.in);
}

}  // namespace

Stage::Stage(Session& session)
    : session_(session),
      left_(new QWidget),
      seeds_(new SeedView(session)),
      classes_(new ClassView(session)),
      mode_(new Segments),
      class_mode_(new Segments({tr("Values"), tr("Bars")})) {
  setHandleWidth(1);
  setChildrenCollapsible(false);
  auto* column = make_layout<QVBoxLayout>(left_, {}, 1);
  for (int i = 0; i < kMostInputsShown; ++i) {
    column->addWidget(
        inputs_.emplace_back(make_pane(i == 0 ? tr("Input") : tr("Input %1").arg(i + 1), i == 0, false)).view,
        1);
  }
  column->addWidget(seeds_);
  column->addWidget(classes_);
  output_ = make_pane(tr("Output"), false, true);
  addWidget(left_);
  addWidget(output_.view);
  setStretchFactor(0, 3);
  setStretchFactor(1, 2);

  inputs_[0].view->add_to_header(mode_);
  classes_->add_to_header(class_mode_);
  for (Segments* segments : {mode_, class_mode_}) {
    describe(segments, tr("View"));
    connect(segments, &Segments::chosen, this, [this](int index) {
      session_.view.steps[session_.document.current()].special = index == 1;
      refresh();
    });
  }
  session.on_change(this, &Stage::refresh);
  connect(inputs_[0].view, &TensorView::colouring_changed, this, &Stage::refresh, Qt::QueuedConnection);
  Canvas* output = &output_.view->canvas();
  connect(
      output, &Canvas::view_changed, this,
      [=, this] {
        if (output_.pick->side() == kOutput) session_.picker.follow_view(output->plane().arrangement());
      },
      Qt::QueuedConnection);
  connect(&session.element_maps, &ElementMaps::changed, this, &Stage::refresh);
  connect(&session.attention, &Attention::changed, this, &Stage::refresh);
  connect(&session.picker, &Picker::pinned, this, &Stage::reveal_pick);
  connect(&session.glimpses, &GlimpseEditor::changed, this, &Stage::follow_image);
  refresh();
}

Stage::Pane Stage::make_pane(const QString& name, bool takes_glimpses, bool shows_output) {
  auto* view = new TensorView(name, session_.view);
  Canvas& canvas = view->canvas();
  const Pane pane{view, new PickTool(canvas, session_.picker)};
  if (takes_glimpses) canvas.add_layer(new FillLayer(canvas, session_));
  canvas.add_layer(pane.pick);
  canvas.add_layer(new TileCaptions(canvas, session_, shows_output));
  if (takes_glimpses) {
    canvas.add_layer(new GlimpseTool(canvas, session_));
    canvas.add_layer(new PathLayer(canvas, session_));
    canvas.add_layer(new RulerLayer(canvas, session_.glimpses));
  }
  connect(&canvas, &Canvas::focused, this, [this, &canvas] { last_used_ = &canvas; });
  connect(&session_.glimpses, &GlimpseEditor::changed, &canvas, qOverload<>(&QWidget::update));
  // The first axis of the input, and of glimpses that have an image axis, is the image of the batch.
  connect(view, &TensorView::slid, this, [this, takes_glimpses](int axis, Index position) {
    const Signature* signature = session_.document.current_signature();
    if (axis != 0 || !session_.glimpses.active() || session_.glimpses.geometry().in.images < 2) return;
    const bool shows_patches = session_.attention.output_mode() == OutputMode::patches;
    if (takes_glimpses || (shows_patches && has_image_axis(*signature)))
      session_.glimpses.show_image(position);
  });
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

bool Stage::shows_special_view(const Step& step) const {
  if (const std::optional<bool> chosen = session_.view.of(step.id).special) return *chosen;
  return step.op->offer<ClassesOffer>() ||
         (step.op->offer<MovesOffer>() && std::holds_alternative<Pattern>(step.inputs[0]));
}

void Stage::refresh() {
  const Document& document = session_.document;
  const Step* step = document.current_step();
  left_->setVisible(step != nullptr);
  output_.pick->set_side(session_.attention.output_mode() == OutputMode::patches ? kOutput
                                                                                 : PickTool::kNoSide);
  if (step) return show_step(*step);
  for (const Pane& pane : inputs_) pane.view->show_message({});
  const LoadedTensor* loaded = document.workspace().tensor(document.current());
  output_.view->set_stale(false);
  output_.view->set_title(loaded ? tr("Tensor") : "",
                          loaded ? qs(loaded->name + "   " + spec_text(loaded->tensor.spec())) : "");
  if (!loaded)
    return output_.view->show_message(
        tr("Open an image or tensor, drop one here, or add a step to try an op."));
  if (loaded->missing)
    return output_.view->show_message(tr("Its file is missing. File ▸ Relink finds it again."), true);
  output_.view->show_subject({.key = QString::number(loaded->id), .tensor = loaded->tensor});
}

void Stage::show_step(const Step& step) {
  const Op& op = *step.op;
  const bool special = shows_special_view(step);
  const bool bars = special && op.offer<ClassesOffer>();
  const ElementMap* map = special && op.offer<MovesOffer>() ? session_.element_maps.current() : nullptr;
  seeds_->setVisible(static_cast<bool>(op.offer<DensityOffer>()));
  classes_->setVisible(bars);
  mode_->setVisible(op.offer<MovesOffer>() || op.offer<ClassesOffer>());
  mode_->set_labels({tr("Values"), op.offer<MovesOffer>() ? tr("Element map") : tr("Bars")});
  for (Segments* segments : {mode_, class_mode_}) segments->set_current(special ? 1 : 0);

  std::vector<int> shown;
  for (const InputRole role : {InputRole::data, InputRole::gradient, InputRole::optional}) {
    const int input = op.input_with(role);
    if (!bars && input >= 0 && !std::holds_alternative<std::monostate>(step.inputs[input]))
      shown.push_back(input);
  }
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    inputs_[i].view->setVisible(i < shown.size());
    i < shown.size() ? show_input(inputs_[i], step, shown[i], map) : inputs_[i].view->show_message({});
  }
  show_output(step, map);
  follow_image();
}

void Stage::show_input(const Pane& pane, const Step& step, int input, const ElementMap* map) {
  const Binding& binding = step.inputs[input];
  const auto* source = std::get_if<NodeId>(&binding);
  const StepResult* result = session_.results.current();
  const Tensor tensor =
      source ? session_.results.tensor_of(*source) : (result ? result->call.inputs[input] : Tensor());
  const QString label = qs(session_.document.workspace().label(binding));
  pane.pick->set_side(input);
  pane.view->set_title(qs(step.op->inputs[input].name),
                       tensor ? label + "   " + qs(spec_text(tensor.spec())) : label);
  pane.view->set_stale(source && session_.document.workspace().step(*source) &&
                       !session_.results.is_fresh(*source));
  if (!tensor) return pane.view->show_message({});

  const bool is_data = step.op->inputs[input].role == InputRole::data;
  const Signature* signature = session_.document.current_signature();
  Subject subject{.key = QString("%1 input %2 from %3").arg(step.id).arg(input).arg(source ? *source : 0),
                  .tensor = tensor};
  if (signature && signature->spec(input).shape == tensor.spec().shape)
    subject.arrangement = op_arrangement(*signature, tensor.spec(), !is_data);
  if (map)
    subject = {.key = subject.key + " map",
               .tensor = map->input,
               .marks = map->input_marks,
               .arrangement = map_arrangement(map->input),
               .map = ColourMap::viridis};
  const bool is_sheet = is_data && subject.arrangement && session_.attention.input_mode() == InputMode::batch;
  if (is_sheet) {
    subject.key += " sheet";
    subject.arrangement->roles[0] = AxisRole::grid;
    subject.arrangement->sheet_columns = sheet_columns_for(tensor.dims()[0], session_.view.keeps_framings);
  }
  QSizeF overhang(0, 0);
  if (signature && step.op->windows && is_data && !is_sheet) {
    // Room for a window that hangs over the edge.
    const GlimpseGeometry geometry = step.op->windows(*signature);
    const auto room = [](Index size, Index extent) {
      return static_cast<double>(std::min(size, extent)) * 0.45;
    };
    overhang = {room(geometry.glimpses.width, geometry.in.width),
                room(geometry.glimpses.height, geometry.in.height)};
  }
  pane.view->canvas().set_fit_room(overhang.isNull() ? kPlainRoom : RulerLayer::kRoom, overhang);
  pane.view->show_subject(subject);
}

void Stage::show_output(const Step& step, const ElementMap* map) {
  const Results& results = session_.results;
  const StepResult* result = results.of(step.id);
  TensorView& view = *output_.view;
  const QString stopped =
      results.stopped() && !results.is_fresh(step.id) ? tr("stopped; F5 computes it") : "";
  view.set_title(tr("Output"), stopped.isEmpty() && result && result->output
                                   ? qs(spec_text(result->output.spec()))
                                   : stopped);
  view.set_stale(!results.is_fresh(step.id) || (map && !session_.element_maps.is_fresh()));
  if (!result) return view.show_message(stopped.isEmpty() ? tr("Computing…") : "");
  if (result->error) return view.show_message(QString::fromUtf8(result->error->what()), true);

  if (session_.attention.output_mode() != OutputMode::patches) return show_attention(step);

  const Op& op = *step.op;
  Subject subject{.key = QString("%1 output").arg(step.id),
                  .tensor = result->output,
                  .arrangement = op_arrangement(result->call, result->output.spec(), op.forward.empty())};
  // Moved values keep their colours, so that input and output can be compared by eye.
  const Picture& input = inputs_[0].view->canvas().picture();
  if ((op.windows || op.offer<MovesOffer>()) && op.forward.empty() && input.tensor)
    subject.colouring = input.colouring;
  if (map)
    subject = {subject.key + " map",         map->output,       map->output_marks, subject.colouring,
               map_arrangement(map->output), ColourMap::viridis};
  view.show_subject(subject);
  if (session_.glimpses.active() && result->output.size() == 0)
    view.show_message(tr("Empty. Click the input to place a glimpse."));
}

void Stage::show_attention(const Step& step) {
  const Attention& attention = session_.attention;
  const AttentionPicture* picture = attention.picture();
  TensorView& view = *output_.view;
  const QStringList titles = {{}, tr("Seen"), tr("Visits"), tr("All visits")};
  view.set_title(titles[static_cast<int>(attention.output_mode())], picture ? picture->summary : "");
  view.set_stale(!session_.results.is_fresh(step.id) || !attention.is_fresh());
  if (!picture) return view.show_message(attention.failure(), true);
  const bool is_seen = picture->mode == OutputMode::seen;
  Subject subject{QString(is_seen ? "%1 seen" : "%1 visits").arg(step.id), picture->tensor, picture->marks};
  const bool channels_first = picture->tensor.spec().axes == ImageAxes::channels_first;
  subject.arrangement =
      image_arrangement(picture->tensor.spec(), is_seen ? (channels_first ? "chw" : "hwc") : "hw");
  if (const Picture& input = inputs_[0].view->canvas().picture(); is_seen && input.tensor)
    subject.colouring = input.colouring;
  view.show_subject(subject);
}

void Stage::follow_image() {
  const GlimpseEditor& glimpses = session_.glimpses;
  if (!glimpses.active() || glimpses.geometry().in.images < 2) return;
  for (const Pane& pane : {inputs_[0], inputs_[1], output_}) {
    if (pane.pick->side() != PickTool::kNoSide) pane.view->set_position(0, glimpses.image());
  }
  // A sheet scrolls only to a newly chosen image, and otherwise stays where the user left it.
  Canvas& canvas = inputs_[0].view->canvas();
  if (!update_changes(followed_image_, canvas.is_sheet() ? glimpses.image() : -1) || !canvas.is_sheet())
    return;
  const Range rows = canvas.plane().down().tile(glimpses.image() / canvas.plane().across().tiles);
  const Range visible = canvas.visible_cells().rows;
  if (rows.stop <= visible.start || rows.start >= visible.stop)
    canvas.scroll_to(static_cast<double>(rows.start - canvas.plane().down().gap));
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
