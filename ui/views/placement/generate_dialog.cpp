#include "ui/views/placement/generate_dialog.h"

#include <QCheckBox>
#include <QComboBox>

#include "ui/widgets/controls.h"

namespace fovea::ui {

void GenerateDialog::open_on(Session& session, QWidget* window) {
  if (!session.glimpses.active()) return;
  auto* dialog = new GenerateDialog(session, window);
  // At the side, since the stage is its preview.
  dialog->move(window->mapToGlobal(QPoint(window->width() - dialog->sizeHint().width() - 8, 120)));
  dialog->open();
}

GenerateDialog::GenerateDialog(Session& session, QWidget* window)
    : FormDialog(window, tr("Generate locations"), tr("Keep"), false),
      session_(session),
      before_(*session.document.current_step()),
      gesture_(session.document.new_gesture()) {
  using Stepping = ValueEdit::Stepping;
  const Workspace& workspace = session.document.workspace();
  QStringList names;
  for (const NodeId id : workspace.nodes()) {
    const std::optional<Spec> spec = spec_of(workspace, session.document.plans(), id);
    if (id == before_.id || !spec || spec->shape.rank() < 2) continue;
    maps_.push_back(id);
    names << qs(workspace.label(id));
  }
  source_ = add_choice(tr("from"), {tr("a grid"), tr("a gaussian cloud"), tr("a saliency map")});
  count_ = add_text(tr("count"), "9", tr("How many locations each image gets."), Stepping::integer);
  jitter_ = add_text(tr("jitter"), "0", tr("How far a point may stray within its cell, from 0 to 1."),
                     Stepping::real);
  centre_ = add_text(tr("centre y,x"), "0.5,0.5", tr("As shares of the image, from its top left corner."));
  deviation_ = add_text(tr("deviation"), "0.15", tr("As a share of the image."), Stepping::real);
  saliency_ = add_choice(tr("map"), names,
                         tr("Weights of any size: one map, or one for each image. Channels are averaged."));
  logits_ = add_switch(tr("its values are logits"), false);
  seed_ = add_text(tr("seed"), "0,0", tr("Two signed 64-bit integers."));
  connect(&job_, &Job::failed, this, &GenerateDialog::show_error);
  connect(this, &QDialog::finished, this, [this] { session_.results.hold(this, {}); });
  connect(&session.results, &Results::changed, this, [this] {
    if (awaited_ != 0 && session_.results.tensor_of(awaited_) && isVisible()) refresh();
  });
  refresh();
}

LocationRecipe GenerateDialog::recipe() const {
  const auto number = [](const char* name, std::string_view text) {
    return Param{.name = name, .kind = ParamKind::real}.parse_number(text);
  };
  const Dims seed =
      Param{.name = "seed", .kind = ParamKind::seed}.parse_integers(text_of(seed_), Unknowns::refused);
  LocationRecipe recipe{
      static_cast<LocationSource>(source_->currentIndex()),
      Param{.name = "count", .min = 1}.parse_integers(text_of(count_), Unknowns::refused)[0],
      {seed[0], seed[1]}};
  if (recipe.source == LocationSource::grid) recipe.jitter = number("jitter", text_of(jitter_));
  if (recipe.source == LocationSource::cloud) {
    const std::string centre = text_of(centre_);
    const std::vector<std::string_view> parts = list_entries(centre);
    if (parts.size() != 2) refuse("centre", "got '{}'; it takes two numbers y,x", centre);
    recipe.centre_y = number("centre", parts[0]);
    recipe.centre_x = number("centre", parts[1]);
    recipe.deviation = number("deviation", text_of(deviation_));
  }
  if (!maps_.empty()) recipe.saliency = session_.results.tensor_of(maps_[saliency_->currentIndex()]);
  recipe.saliency_is_logits = logits_->isChecked();
  return recipe;
}

void GenerateDialog::refresh() {
  const auto source = static_cast<LocationSource>(source_->currentIndex());
  const NodeId map =
      source == LocationSource::saliency && !maps_.empty() ? maps_[saliency_->currentIndex()] : 0;
  awaited_ = session_.results.tensor_of(map) ? 0 : map;
  session_.results.hold(this, {map});
  show_row(jitter_, source == LocationSource::grid);
  for (QWidget* field : {centre_, deviation_}) show_row(field, source == LocationSource::cloud);
  for (QWidget* field : std::initializer_list<QWidget*>{saliency_, logits_})
    show_row(field, source == LocationSource::saliency);
  try {
    job_.start(std::bind_front(generate_locations, recipe(), session_.glimpses.placing()),
               [this](const Tensor& places) {
                 Step step = before_;
                 step.inputs[places_input(*step.op)] = places;
                 step.reading = {};
                 const std::optional<Error> error =
                     session_.document.replace_step(tr("Generate locations"), step, gesture_);
                 error ? show_error(QString::fromUtf8(error->what())) : show_preview({}, {});
               });
  } catch (const Error& error) {
    job_.cancel();
    show_error(QString::fromUtf8(error.what()));
  }
}

void GenerateDialog::done(int result) {
  job_.cancel();
  // As part of the same gesture, this leaves nothing in the history.
  if (result == Rejected) session_.document.replace_step(tr("Generate locations"), before_, gesture_);
  FormDialog::done(result);
}

}  // namespace fovea::ui
