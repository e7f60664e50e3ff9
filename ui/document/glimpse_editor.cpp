#include "ui/document/glimpse_editor.h"

#include "core/base/update.h"
#include "core/engine/new_step.h"

namespace fovea::ui {

GlimpseEditor::GlimpseEditor(Document& document, Results& results) : document_(document), results_(results) {
  connect(&document, &Document::changed, this, &GlimpseEditor::refresh);
  connect(&results, &Results::changed, this, &GlimpseEditor::refresh);
}

void GlimpseEditor::refresh() {
  if (update_changes(step_, document_.current())) {
    image_ = 0;
    selected_ = -1;
  }
  offsets_ = {};
  if (const Signature* signature = document_.current_signature(); signature && signature->op->windows) {
    const int input = signature->op->input_with(InputRole::offsets);
    const Binding& binding = document_.current_step()->inputs[input];
    Tensor offsets;
    if (const auto* own = std::get_if<Tensor>(&binding)) offsets = *own;
    if (const auto* id = std::get_if<NodeId>(&binding)) offsets = results_.tensor_of(*id);
    geometry_ = signature->op->windows(*signature);
    // An earlier step's result may still be on its way.
    if (offsets && offsets.spec() == document_.plans().at(step_).locations) {
      const Reading& reading = document_.current_step()->reading;
      const Spec& data = signature->spec(signature->op->input_with(InputRole::data));
      if (update_changes(read_from_, {offsets, reading, data, geometry_.in.images, geometry_.coordinates})) {
        stored_ = in_batch_order(offsets, reading, data);
        read_ = offsets_from(stored_, reading, geometry_);
      }
      offsets_ = read_;
    }
    image_ = std::clamp<Index>(image_, 0, std::max<Index>(0, geometry_.in.images - 1));
  }
  if (active() && !listed().contains(selected_)) selected_ = -1;
  emit changed();
}

Range GlimpseEditor::listed() const {
  return active() && geometry_.in.images > 0 ? geometry_.glimpses_of(image_) : Range{};
}

std::optional<Window> GlimpseEditor::window(Index glimpse, Index level) const {
  const Offset at = offset(glimpse);
  if (std::isnan(at.y) || std::isnan(at.x)) return std::nullopt;
  return geometry_.level(level).window(at.y, at.x);
}

void GlimpseEditor::show_image(Index image) {
  if (!active() || image == image_) return;
  if (selected_ >= 0) selected_ += (image - image_) * geometry_.per_image;
  image_ = image;
  refresh();
}

void GlimpseEditor::resume(Index image, Index glimpse) {
  image_ = image;
  selected_ = glimpse;
  refresh();
}

void GlimpseEditor::select(Index glimpse) {
  if (!update_changes(selected_, glimpse)) return;
  if (glimpse >= 0) image_ = geometry_.image_of(glimpse);
  emit changed();
}

bool GlimpseEditor::commit(const QString& name, const Tensor& offsets, const Arguments& arguments,
                           int gesture) {
  Step step =
      with_offsets(document_.plans().at(step_), *document_.current_step(), offsets, geometry_, image_);
  step.arguments = arguments;
  const std::optional<Error> error = document_.replace_step(name, step, gesture);
  if (error) emit refused(QString::fromUtf8(error->what()));
  return !error;
}

void GlimpseEditor::add(Index image, Offset offset, int gesture) {
  if (!commit(tr("Place glimpse"), with_glimpse_added(offsets_, geometry_, offset),
              document_.current_step()->arguments, gesture))
    return;
  select(geometry_.glimpses_of(image).stop - 1);
}

void GlimpseEditor::move(Index glimpse, Offset offset, int gesture) {
  if (offset == this->offset(glimpse)) return;
  image_ = geometry_.image_of(glimpse);
  commit(tr("Move glimpse"), with_offset(offsets_, geometry_.coordinates, glimpse, offset),
         document_.current_step()->arguments, gesture);
}

void GlimpseEditor::reshape(Index glimpse, const Window& window, int gesture) {
  GlimpseGeometry resized = geometry_;
  resized.glimpses.height = window.rows.size();
  resized.glimpses.width = window.columns.size();
  const Offset moved = offset_for_window(resized, window, offset(glimpse));
  if (resized.glimpses.height == geometry_.glimpses.height &&
      resized.glimpses.width == geometry_.glimpses.width)
    return move(glimpse, moved, gesture);
  commit(tr("Resize glimpses"), with_offset(offsets_, geometry_.coordinates, glimpse, moved),
         with_window_size(document_.current_step()->arguments, window.rows.size(), window.columns.size()),
         gesture);
}

void GlimpseEditor::remove(Index glimpse) {
  const Index number = glimpse - listed().start;
  if (!commit(tr("Remove glimpse"), with_glimpse_removed(offsets_, geometry_, glimpse),
              document_.current_step()->arguments, -1))
    return;
  select(listed().size() == 0 ? -1 : std::min(listed().start + number, listed().stop - 1));
}

}  // namespace fovea::ui
