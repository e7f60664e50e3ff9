#include "ui/document/glimpse_editor.h"

#include <cmath>
#include "core/base/update.h"
#include "core/engine/new_step.h"
#include "core/placement/padding.h"

namespace fovea::ui {

namespace {

Dims numbered_labels(const Tensor& places) {
  if (!places.spec().boxes) return {};
  std::map<std::string_view, Index> known;
  Dims numbers;
  for (const std::string& label : places.spec().boxes->labels)
    numbers.push_back(known.emplace(label, std::ssize(known)).first->second);
  return numbers;
}

}  // namespace

GlimpseEditor::GlimpseEditor(Document& document, Results& results, ViewState& view)
    : document_(document), results_(results), view_(view) {
  connect(&document, &Document::changed, this, &GlimpseEditor::refresh);
  connect(&results, &Results::changed, this, &GlimpseEditor::refresh);
}

void GlimpseEditor::refresh() {
  if (update_changes(step_, document_.current())) {
    image_ = 0;
    selected_ = -1;
    asks_convention_ = false;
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
        label_numbers_ = numbered_labels(read_);
      }
      places_ = read_;
      placing_.follow(places_);
    }
    image_ = std::clamp<Index>(image_, 0, std::max<Index>(0, placing_.in.images - 1));
  }
  if (active() && !listed().contains(selected_)) selected_ = -1;
  emit changed();
}

const BoxNotes& GlimpseEditor::notes() const {
  static const BoxNotes kNone;
  return active() && places_.spec().boxes ? *places_.spec().boxes : kNone;
}

QString GlimpseEditor::name_of(Index glimpse) const {
  constexpr int kLongestLabel = 40;
  const bool has_score = !notes().scores.empty() && !std::isnan(notes().scores[glimpse]);
  const QString label = notes().labels.empty()
                            ? QString()
                            : QString::fromStdString(notes().labels[glimpse]).left(kLongestLabel);
  return (label + (has_score ? " " + QString::number(notes().scores[glimpse], 'f', 2) : "")).simplified();
}

Index GlimpseEditor::colour_of(Index glimpse) const {
  if (!notes().labels.empty()) return label_numbers_[glimpse];
  return placing_.names_images ? glimpse : glimpse - placing_.places_of(placing_.image_of(glimpse)).start;
}

void GlimpseEditor::set_least_score(std::optional<double> score) {
  view_.steps[step_].least_score = score;
  if (selected_ >= 0 && !is_shown(selected_)) selected_ = -1;
  emit changed();
  emit shown_changed();
}

bool GlimpseEditor::is_shown(Index glimpse) const {
  return !is_padding(place(glimpse), placing_) &&
         (notes().scores.empty() || !(notes().scores[glimpse] < least_score().value_or(-INFINITY)));
}

Dims GlimpseEditor::shown_of(Index image, Index most) const {
  const Range all = placing_.places_of(image);
  Dims shown;
  for (Index i = all.start; i < all.stop && std::ssize(shown) < most; ++i) {
    if (placing_.image_of(i) == image && is_shown(i)) shown.push_back(i);
  }
  return shown;
}

void GlimpseEditor::set_asks_convention(bool asks) {
  if (update_changes(asks_convention_, asks)) emit changed();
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
  if (selected_ >= 0)
    selected_ = placing_.names_images ? -1 : selected_ + (image - image_) * placing_.per_image;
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
  select(listed().size() == 0 || placing_.handles.draw
             ? -1
             : std::min(listed().start + number, listed().stop - 1));
}

}  // namespace fovea::ui
