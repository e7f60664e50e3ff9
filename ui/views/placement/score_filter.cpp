#include "ui/views/placement/score_filter.h"

#include <QBoxLayout>
#include <QLabel>
#include <QSlider>

#include <cmath>
#include "ui/widgets/controls.h"

namespace fovea::ui {
namespace {

constexpr int kScoreSteps = 100;

// Scores are mostly from 0 to 1, but may be percentages or logits.
std::pair<double, double> score_range(const GlimpseEditor& editor) {
  std::pair range(0.0, 1.0);
  for (const double score : editor.notes().scores) {
    if (std::isfinite(score))
      range = {std::min(range.first, std::floor(score)), std::max(range.second, std::ceil(score))};
  }
  return range;
}

}  // namespace

QString shown_boxes_text(const GlimpseEditor& editor) {
  if (!editor.least_score() || editor.notes().scores.empty()) return {};
  Index own = 0;
  for (Index i = editor.listed().start; i < editor.listed().stop; ++i)
    own += editor.placing().image_of(i) == editor.image() ? 1 : 0;
  return QObject::tr("%1 of %2 with a score of %3 or more")
      .arg(editor.shown_of(editor.image()).size())
      .arg(own)
      .arg(editor.least_score().value_or(0));
}

ScoreFilter::ScoreFilter(GlimpseEditor& editor) {
  auto* slider = new QSlider(Qt::Horizontal);
  QLabel* note = make_note("muted");
  slider->setMaximum(kScoreSteps);
  describe(slider, tr("Least score"),
           tr("Hides the boxes with a lower score. The step still computes them all."));
  describe(note, tr("Boxes shown"));
  auto* column = make_layout<QVBoxLayout>(this, {}, 4);
  column->addLayout(make_labelled_row(tr("score"), slider));
  column->addWidget(note);
  connect(slider, &QSlider::valueChanged, this, [&editor](int step) {
    const auto [least, most] = score_range(editor);
    editor.set_least_score(step == 0 ? std::nullopt
                                     : std::optional(least + (most - least) * step / kScoreSteps));
  });
  connect(&editor, &GlimpseEditor::changed, this, [=, this, &editor] {
    setVisible(!editor.notes().scores.empty());
    const auto [least, most] = score_range(editor);
    const QSignalBlocker silent(slider);
    slider->setValue(qRound(
        std::clamp((editor.least_score().value_or(least) - least) / (most - least), 0.0, 1.0) * kScoreSteps));
    set_note(note, shown_boxes_text(editor));
  });
  hide();
}

}  // namespace fovea::ui
