#include "ui/views/placement/placement_view.h"

#include <QBoxLayout>
#include <cstring>

#include <cmath>
#include "core/base/update.h"
#include "ui/views/placement/attention_bar.h"
#include "ui/views/placement/convention_strip.h"
#include "ui/views/placement/fill_layer.h"
#include "ui/views/placement/glimpse_captions.h"
#include "ui/views/placement/glimpse_table.h"
#include "ui/views/placement/glimpse_tool.h"
#include "ui/views/placement/locations_panel.h"
#include "ui/views/placement/path_layer.h"
#include "ui/views/placement/ruler_layer.h"
#include "ui/views/placement/score_filter.h"

namespace fovea::ui {
namespace {

// On screen a long sheet scrolls. A figure has to hold it all, so there it grows both ways.
Index sheet_columns_for(Index images, bool is_for_figure) {
  constexpr Index kSheetColumns = 5;
  const auto square = static_cast<Index>(std::ceil(std::sqrt(images)));
  return is_for_figure && square > kSheetColumns ? static_cast<Index>(std::ceil(std::sqrt(2 * images)))
                                                 : std::min(kSheetColumns, square);
}

// One image of the batch at a time, the way the op reads it.
Arrangement batch_arrangement(const Spec& spec, const ImageGeometry& images) {
  Arrangement arrangement = images_arrangement(spec, images);
  std::ranges::replace(arrangement.roles, AxisRole::grid, AxisRole::slider);
  return arrangement;
}

// The glimpses of one image side by side, with their levels across.
Arrangement glimpse_arrangement(const Spec& spec, const Placing& placing) {
  Arrangement arrangement = image_arrangement(spec, placing.in.channels_first ? "chw" : "hwc");
  std::ranges::replace(arrangement.roles, AxisRole::grid, AxisRole::slider);
  for (int axis = placing.has_image_axis ? 1 : 0; axis < spec.shape.rank() - 3; ++axis) {
    if (spec.shape[axis] > 1) arrangement.roles[axis] = AxisRole::grid;
  }
  return arrangement;
}

class PlacementView final : public OfferView {
 public:
  PlacementView(Session& session, const StageParts& stage) : session_(session), stage_(stage) {
    Canvas& input = stage.inputs[0]->canvas();
    input.add_bottom_layer(new FillLayer(input, session));
    input.add_layer(new GlimpseTool(input, session));
    input.add_layer(new PathLayer(input, session));
    input.add_layer(new RulerLayer(input, session.glimpses));
    Canvas& output = stage.output->canvas();
    output.add_layer(new GlimpseCaptions(output, session, selection_));
    connect(&session.glimpses, &GlimpseEditor::changed, &output, &Canvas::update_with_next_frame);
    connect(&session.glimpses, &GlimpseEditor::changed, this, &PlacementView::finish);
    connect(&session.attention, &Attention::changed, this, &OfferView::changed);
    connect(&session.glimpses, &GlimpseEditor::shown_changed, this, &OfferView::changed);
    for (TensorView* pane : stage.inputs)
      connect(pane, &TensorView::slid, this, std::bind_front(&PlacementView::follow_slider, this, pane));
    connect(stage.output, &TensorView::slid, this,
            std::bind_front(&PlacementView::follow_slider, this, stage.output));
  }

  void begin(const Step* step) override {
    batch_panes_.clear();
    if (!step || !step->op->offer<Placement>()) selection_ = {};
  }

  void change_input(int input, PaneContent& content) override {
    const Signature* signature = session_.document.current_signature();
    Subject& subject = content.subject;
    if (!signature || !signature->op->offer<Placement>() ||
        signature->spec(input).shape != subject.tensor.spec().shape)
      return;
    const Placing placing = placing_of(*signature);
    if (signature->op->inputs[input].kind == InputKind::gradient) {
      subject.arrangement = glimpse_arrangement(subject.tensor.spec(), placing);
      if (placing.has_image_axis) batch_panes_.push_back(content.pane);
    }
    if (input != signature->op->main_input()) return;
    batch_panes_.push_back(content.pane);
    subject.arrangement = batch_arrangement(subject.tensor.spec(), placing.in);
    if (session_.attention.input_mode() == InputMode::batch) {
      subject.key += " sheet";
      subject.arrangement->roles[0] = AxisRole::grid;
      subject.arrangement->sheet_columns = sheet_columns_for(placing.in.images, session_.view.keeps_framings);
      return;
    }
    // Room for a footprint that hangs over the edge.
    const auto room = [](Index size, Index extent) {
      return static_cast<double>(std::min(size, extent)) * 0.45;
    };
    content.overhang = {room(placing.patches.width, placing.in.width),
                        room(placing.patches.height, placing.in.height)};
    content.room = RulerLayer::kRoom;
  }

  void change_output(const StepResult& result, PaneContent& content) override {
    const Call& call = result.call;
    if (!call.op->offer<Placement>()) return;
    if (session_.attention.output_mode() != OutputMode::patches) return show_attention(content);
    const Placing placing = placing_of(call);
    const Spec& spec = result.output.spec();
    if (gives_patches(*call.op)) {
      content.subject.arrangement = glimpse_arrangement(spec, placing);
      content.subject.colouring = input_colouring();
      content.numbers_tiles = false;
      if (!show_selection(result, placing, content) && placing.has_image_axis)
        batch_panes_.push_back(content.pane);
    } else if (spec.shape == call.spec(call.op->main_input()).shape) {
      content.subject.arrangement = batch_arrangement(spec, placing.in);
      batch_panes_.push_back(content.pane);
    }
    if (session_.glimpses.active() && result.output.size() == 0) {
      content.subject.tensor = {};
      content.message = placing.handles.draw ? tr("Empty. Drag on the input to draw one.")
                                             : tr("Empty. Click the input to place a glimpse.");
    }
  }

  void finish() override {
    const GlimpseEditor& glimpses = session_.glimpses;
    if (!glimpses.active() || glimpses.placing().in.images < 2) return;
    for (TensorView* pane : std::vector(batch_panes_)) pane->set_position(0, glimpses.image());
    // A sheet scrolls only to a newly chosen image, and otherwise stays where the user left it.
    Canvas& canvas = stage_.inputs[0]->canvas();
    if (!update_changes(followed_image_, canvas.is_sheet() ? glimpses.image() : -1) || !canvas.is_sheet())
      return;
    const Range rows = canvas.plane().down().tile(glimpses.image() / canvas.plane().across().tiles);
    const Range visible = canvas.visible_cells().rows;
    if (rows.stop <= visible.start || rows.start >= visible.stop)
      canvas.scroll_to(static_cast<double>(rows.start - canvas.plane().down().gap));
  }

  void add_panels(QBoxLayout& column) override {
    column.addWidget(new LocationsPanel(session_));
    column.addWidget(new GlimpseTable(session_.document, session_.glimpses), 100);
  }

  void add_bars(QBoxLayout& column) override {
    column.addWidget(new ConventionStrip(session_, stage_.inputs[0]->canvas()));
    column.addWidget(new AttentionBar(session_));
  }

  QStringList remarks() const override {
    const QString shown = shown_boxes_text(session_.glimpses);
    return shown.isEmpty() ? QStringList() : QStringList{shown};
  }

  QString failure() const override { return session_.attention.failure(); }

 private:
  // Patches keep their colours, so that input and output can be compared by eye.
  std::optional<Colouring> input_colouring() const {
    const Picture& input = stage_.inputs[0]->canvas().picture();
    return input.tensor ? std::optional(input.colouring) : std::nullopt;
  }

  // Leaves out the patches that their scores hide, unless the rest are too many to copy between two frames.
  bool show_selection(const StepResult& result, const Placing& placing, PaneContent& content) {
    constexpr Index kMostBytes = Index{16} << 20;
    const GlimpseEditor& editor = session_.glimpses;
    if (!editor.active() || !editor.least_score() || editor.placing().count() != placing.count())
      return false;
    const Dims shown = editor.shown_of(editor.image());
    const Index patch = placing.patches.image_size();
    const Index bytes = patch * size_of(result.output.dtype());
    if (shown.empty() || std::ssize(shown) == editor.listed().size() ||
        std::ssize(shown) * bytes > kMostBytes)
      return false;
    if (selection_.output != result.output || selection_.glimpses != shown) {
      TensorBuilder patches(image_spec(result.output.dtype(), Shape({std::ssize(shown)}), placing.patches),
                            "size");
      for (Index i = 0; i < std::ssize(shown); ++i)
        std::memcpy(patches.bytes(i * patch), result.output.bytes(shown[i] * patch), bytes);
      selection_ = {result.output, shown, patches.finish()};
    }
    // So that the element explained at first is one that shows.
    Arrangement all = glimpse_arrangement(result.output.spec(), placing);
    all.position = unflatten(result.output.dims(), shown[0] * patch);
    session_.picker.follow_view(all);
    Placing flat = placing;
    flat.has_image_axis = false;
    content.subject.key += " shown";
    content.subject.tensor = selection_.patches;
    content.subject.arrangement = glimpse_arrangement(selection_.patches.spec(), flat);
    content.is_pickable = false;
    return true;
  }

  void show_attention(PaneContent& content) const {
    const Attention& attention = session_.attention;
    const AttentionPicture* picture = attention.picture();
    content.title = QStringList{
        {}, tr("Seen"), tr("Visits"), tr("All visits")}[static_cast<int>(attention.output_mode())];
    content.detail = picture ? picture->summary : "";
    content.is_stale |= !attention.is_fresh();
    content.is_pickable = false;
    content.subject = {};
    content.message = attention.failure();
    content.is_error = true;
    if (!picture) return;
    const bool is_seen = picture->mode == OutputMode::seen;
    const bool channels_first = picture->tensor.spec().axes == ImageAxes::channels_first;
    content.subject = {
        QString(is_seen ? "%1 seen" : "%1 visits").arg(session_.document.current()), picture->tensor,
        picture->seen.marks, is_seen ? input_colouring() : std::nullopt,
        image_arrangement(picture->tensor.spec(), is_seen ? (channels_first ? "chw" : "hwc") : "hw")};
  }

  void follow_slider(TensorView* pane, int axis, Index position) {
    if (axis == 0 && std::ranges::count(batch_panes_, pane) > 0 && session_.glimpses.placing().in.images > 1)
      session_.glimpses.show_image(position);
  }

  Session& session_;
  StageParts stage_;
  std::vector<TensorView*> batch_panes_;  ///< Those whose first axis is the image of the batch.
  Index followed_image_ = -1;
  PatchSelection selection_;
};

}  // namespace

OfferView* make_placement_view(Session& session, const StageParts& stage) {
  return new PlacementView(session, stage);
}

}  // namespace fovea::ui
