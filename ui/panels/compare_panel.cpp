#include "ui/panels/compare_panel.h"

#include <QGridLayout>
#include <QPlainTextEdit>
#include <QPushButton>

#include <cmath>
#include "ui/widgets/controls.h"

namespace fovea::ui {

ComparePanel::ComparePanel(Comparison& comparison)
    : comparison_(comparison),
      controls_(new QWidget),
      rtol_(new ValueEdit),
      atol_(new ValueEdit),
      next_(new QPushButton(tr("Next"))),
      text_(make_text_pane(tr("Comparison"))),
      histogram_(new Plot("error-histogram", tr("Error histogram"))) {
  auto* worst = new QPushButton(tr("Worst"));
  describe(worst, tr("Worst"), tr("Go to the largest error."));
  describe(next_, tr("Next"), tr("Go to the next mismatch."));
  connect(worst, &QPushButton::clicked, &comparison, &Comparison::jump_to_worst);
  connect(next_, &QPushButton::clicked, &comparison, &Comparison::jump_to_next);
  auto* row = make_layout<QHBoxLayout>(controls_, {10, 6, 0, 0}, 6);
  for (ValueEdit* field : {rtol_, atol_}) {
    const QString name = field == rtol_ ? "rtol" : "atol";
    field->set_prefix(name);
    describe(field, name, tr("A matches B where |A − B| ≤ atol + rtol·|B|."));
    connect(field, &ValueEdit::entered, this, &ComparePanel::enter_tolerance);
    row->addWidget(field, 1);
  }
  row->addWidget(worst);
  row->addWidget(next_);
  text_->document()->setDocumentMargin(10);
  text_->setPlaceholderText(tr("Select a step or tensor, then choose from Compare in the toolbar."));
  auto* grid = make_layout<QGridLayout>(this);
  grid->addWidget(controls_, 0, 0);
  grid->addWidget(text_, 1, 0);
  grid->addWidget(histogram_, 0, 1, 2, 1);
  grid->setColumnStretch(0, 3);
  connect(&comparison, &Comparison::changed, this, &ComparePanel::refresh);
  connect(&comparison, &Comparison::focus_changed, this, &ComparePanel::refresh);
  refresh();
}

void ComparePanel::enter_tolerance() {
  const auto read = [](ValueEdit* field) {
    const double value = parse_real(field->text().toStdString()).value_or(-1);
    const bool valid = std::isfinite(value) && value >= 0;
    set_invalid(field, !valid);
    return valid ? std::optional(value) : std::nullopt;
  };
  const std::optional<double> rtol = read(rtol_);
  const std::optional<double> atol = read(atol_);
  if (rtol && atol) comparison_.set_tolerance({*rtol, *atol});
}

void ComparePanel::refresh() {
  const std::optional<Contrast>& contrast = comparison_.contrast();
  const bool measured = contrast && contrast->errors;
  controls_->setVisible(measured);
  histogram_->setVisible(measured);
  static_cast<QGridLayout*>(layout())->setColumnStretch(1, measured ? 2 : 0);
  Lines lines = contrast ? contrast->summary : Lines{comparison_.failure().toStdString()};
  lines.insert(lines.end(), comparison_.focus_text().begin(), comparison_.focus_text().end());
  if (const QString text = qs(join(lines, "\n")); text != text_->toPlainText()) text_->setPlainText(text);
  if (!contrast || !measured || comparison_.is_stale()) return;
  for (ValueEdit* field : {rtol_, atol_}) {
    field->show_value(qs(
        Param::number_text(field == rtol_ ? contrast->pair.tolerance.rtol : contrast->pair.tolerance.atol)));
    set_invalid(field, false);
  }
  next_->setEnabled(contrast->difference.mismatches > 0);
  // On a linear scale, the few elements that are wrong would not show beside the many that are right.
  Series bars = histogram_bars(tr("log₁₀(1 + elements)"), contrast->histogram);
  for (double& count : bars.values) count = std::log10(1 + count);
  histogram_->set_data({.x_label = tr("error"), .series = {bars}});
}

}  // namespace fovea::ui
