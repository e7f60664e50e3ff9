#include "ui/document/attention.h"

#include "core/analysis/attention.h"

namespace fovea::ui {
namespace {

// 0% and 100% are kept for none and all.
QString percent_text(double share) {
  return QString::number(share <= 0 || share >= 1 ? 100 * share : std::clamp(100 * share, 0.1, 99.9), 'f',
                         share <= 0 || share >= 1 ? 0 : 1) +
         "%";
}

AttentionPicture attention_picture(const StepResult& result, OutputMode mode, Range glimpses,
                                   std::optional<double> least_score, const Seen& earlier,
                                   const Context& context) {
  const Placing placing = placing_of(result.call);
  const Tensor& places = result.call.inputs[places_input(*result.call.op)];
  const BoxNotes* notes = places.spec().boxes.get();
  const auto counts_it = [&](Index glimpse) {
    const bool is_hidden =
        least_score && notes && !notes->scores.empty() && notes->scores[glimpse] < *least_score;
    return !is_hidden && !result.call.is_blank(glimpse) &&
           (mode == OutputMode::all_visits || placing.image_of(glimpse) == placing.image_of(glimpses.start));
  };
  if (mode == OutputMode::seen) {
    const Seen seen = rebuild_seen(placing, places, result.output, glimpses, earlier, context, counts_it);
    const QString image = placing.in.images > 1 && glimpses.size() > 0
                              ? QObject::tr("image %1").arg(placing.image_of(glimpses.start))
                              : QObject::tr("the image");
    return {mode, seen.image, seen, result.output,
            QObject::tr("%1 of %2").arg(percent_text(seen.share), image)};
  }
  const Visits visits = count_visits(placing, places, glimpses, context, counts_it);
  return {mode,
          visits.counts,
          {},
          result.output,
          QObject::tr("fill %1, at the border %2")
              .arg(percent_text(visits.fill_share), percent_text(visits.border_share))};
}

}  // namespace

Attention::Attention(Document& document, Results& results, GlimpseEditor& glimpses, ViewState& view)
    : document_(document), results_(results), glimpses_(glimpses), view_(view) {
  connect(&glimpses, &GlimpseEditor::changed, this, &Attention::refresh);
  connect(&job_, &Job::settled, this, &Attention::changed);
  connect(&job_, &Job::failed, this, [this](const QString& message) {
    picture_.reset();
    failure_ = message;
  });
}

bool Attention::active() const {
  const Step* step = document_.current_step();
  return step && gives_patches(*step->op);
}

InputMode Attention::input_mode() const {
  const InputMode mode = active() ? view_.of(document_.current()).input : InputMode::windows;
  return mode == InputMode::batch && glimpses_.placing().in.images < 2 ? InputMode::path : mode;
}

OutputMode Attention::output_mode() const {
  return active() ? view_.of(document_.current()).output : OutputMode::patches;
}

void Attention::set_modes(InputMode input, OutputMode output) {
  StepView& chosen = view_.steps[document_.current()];
  chosen.input = input;
  chosen.output = output;
  refresh();
  emit changed();
}

Index Attention::steps_taken() const {
  const Range listed = glimpses_.listed();
  return glimpses_.selected() < 0 ? listed.size() : glimpses_.selected() - listed.start + 1;
}

void Attention::refresh() {
  const OutputMode mode = output_mode();
  const StepResult* result = mode == OutputMode::patches ? nullptr : results_.current();
  Range wanted;
  if (result) {
    // The result may be an edit behind the editor.
    const Placing placing = placing_of(result->call);
    const Range own = placing.places_of(glimpses_.image());
    wanted = mode == OutputMode::all_visits ? Range{0, kMaxIndex}
                                            : Range{own.start, std::min(own.stop, own.start + steps_taken())};
    wanted = wanted.cut_to(placing.count());
  }
  const auto before =
      std::exchange(requested_, {document_.current(), mode, result ? result->output : Tensor(), wanted.start,
                                 wanted.stop, glimpses_.least_score()});
  if (before == requested_) return;
  failure_.clear();
  if (!result || std::get<NodeId>(before) != document_.current()) {
    picture_.reset();
    job_.cancel();
  }
  if (!result) return;
  const Seen earlier = picture_ && picture_->output == result->output && !glimpses_.least_score() &&
                               !std::get<std::optional<double>>(before)
                           ? picture_->seen
                           : Seen();
  job_.start(std::bind_front(attention_picture, *result, mode, wanted, glimpses_.least_score(), earlier),
             [this](const AttentionPicture& picture) {
               picture_ = picture;
               emit changed();
             });
  emit changed();
}

}  // namespace fovea::ui
