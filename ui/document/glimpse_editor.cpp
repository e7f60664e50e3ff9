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
  places_ = {};
  if (const Signature* signature = document_.current_signature();
      signature && signature->op->offer<Placement>()) {
    const int input = places_input(*signature->op);
    const Binding& binding = document_.current_step()->inputs[input];
    Tensor places;
    if (const auto* own = std::get_if<Tensor>(&binding)) places = *own;
    if (const auto* id = std::get_if<NodeId>(&binding)) places = results_.tensor_of(*id);
    placing_ = placing_of(*signature);
    // An earlier step's result may still be on its way.
    if (places && places.spec() == document_.plans().at(step_).locations) {
      const Reading& reading = document_.current_step()->reading;
      const Spec& data = signature->spec(signature->op->main_input());
      if (update_changes(read_from_, {places, reading, data, placing_.in.images, placing_.columns})) {
        stored_ = in_batch_order(places, reading, data, placing_);
        read_ = read_places(stored_, reading, placing_);
      }
      places_ = read_;
      placing_.follow(places_);
    }
    image_ = std::clamp<Index>(image_, 0, std::max<Index>(0, placing_.in.images - 1));
  }
  if (active() && !listed().contains(selected_)) selected_ = -1;
  emit changed();
}

Range GlimpseEditor::listed() const {
  return active() && placing_.in.images > 0 ? placing_.places_of(image_) : Range{};
}

std::optional<Footprint> GlimpseEditor::footprint(Index glimpse, Index level) const {
  const Footprint found = placing_.footprint(place(glimpse), level);
  return found.is_finite() ? std::optional(found) : std::nullopt;
}

void GlimpseEditor::show_image(Index image) {
  if (!active() || image == image_) return;
  if (selected_ >= 0) selected_ += (image - image_) * placing_.per_image;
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
  if (glimpse >= 0) image_ = placing_.image_of(glimpse);
  emit changed();
}

bool GlimpseEditor::commit(const QString& name, const Tensor& places, const Arguments& arguments,
                           int gesture) {
  Step step = with_places(document_.plans().at(step_), *document_.current_step(), places, placing_, image_);
  for (const auto& [parameter, text] : arguments) step.arguments[parameter] = text;
  const std::optional<Error> error = document_.replace_step(name, step, gesture);
  if (error) emit refused(QString::fromUtf8(error->what()));
  return !error;
}

void GlimpseEditor::add(Index image, const Place& place, int gesture) {
  if (!commit(tr("Place glimpse"), with_place_added(places_, placing_, image, place), {}, gesture)) return;
  select(placing_.places_of(image).stop - 1);
}

void GlimpseEditor::move(Index glimpse, const Place& place, int gesture) {
  if (place == this->place(glimpse)) return;
  image_ = placing_.image_of(glimpse);
  commit(tr("Move glimpse"), with_place(places_, placing_, glimpse, place), {}, gesture);
}

void GlimpseEditor::reshape(const QString& name, Index glimpse, const Footprint& to, int gesture) {
  const Edit edit = placing_.fitted(place(glimpse), to);
  if (edit.arguments.empty() && edit.place == place(glimpse)) return;
  commit(name, with_place(places_, placing_, glimpse, edit.place), edit.arguments, gesture);
}

void GlimpseEditor::remove(Index glimpse) {
  const Index number = glimpse - listed().start;
  if (!commit(tr("Remove glimpse"), with_place_removed(places_, placing_, glimpse), {}, -1)) return;
  select(listed().size() == 0 ? -1 : std::min(listed().start + number, listed().stop - 1));
}

}  // namespace fovea::ui
