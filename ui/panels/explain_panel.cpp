#include "ui/panels/explain_panel.h"

#include <QPushButton>
#include <QScrollBar>

#include <cmath>
#include "ui/widgets/controls.h"
#include "ui/widgets/plot.h"

namespace fovea::ui {
namespace {

PlotData profile_plot(const Profile& profile, bool of_output) {
  const std::vector<double>& values = of_output ? profile.output : profile.input;
  PlotData data{.x_label = qs(profile.axis),
                .series = {{of_output ? qs(profile.output_name) : QObject::tr("input"), Series::Style::bars,
                            static_cast<double>(profile.first), 1, values, of_output}},
                .whole_positions = true};
  if (!of_output)
    data.band = {static_cast<double>(profile.window.start) - 0.5,
                 static_cast<double>(profile.window.stop) - 0.5};
  if (profile.picked >= 0)
    data.marker = QPointF(static_cast<double>(profile.picked), values[profile.picked - profile.first]);
  return data;
}

PlotData curve_plot(const Curve& curve) {
  const double reach = std::isfinite(curve.x) ? std::clamp(std::abs(curve.x) * 1.3, 5.0, 1e300) : 5;
  return {.series = {sampled_curve(qs(curve.name), curve.at, -reach, reach)},
          .marker = QPointF(curve.x, curve.at(curve.x))};
}

}  // namespace

ExplainPanel::ExplainPanel(Picker& picker, const Document& document)
    : text_(make_text_pane(tr("Explanation"))),
      plots_(new QWidget),
      input_(new Plot("input-plot", tr("Input plot"))),
      output_(new Plot("output-plot", tr("Output plot"))),
      curve_(new Plot("curve", tr("Curve"))) {
  setHandleWidth(1);
  setChildrenCollapsible(false);
  auto* row = make_layout<QHBoxLayout>(plots_, {6, 2, 0, 2});
  for (Plot* plot : {curve_, input_, output_}) row->addWidget(plot);
  text_->document()->setDocumentMargin(10);
  text_->setPlaceholderText(tr("Point at an element to see where it came from, or where it goes."));
  addWidget(make_text_side(picker, document));
  addWidget(plots_);
  setSizes({3500, 5000});
  plots_->hide();
  connect(&picker, &Picker::changed, this, [this, &picker] { present(picker.insight()); });
}

QWidget* ExplainPanel::make_text_side(Picker& picker, const Document& document) {
  auto* back = new QPushButton;
  describe(back, tr("Follow back"), tr("Explain the element that this one came from (Alt+Backspace)."));
  // A new text would clear the button's own shortcut.
  back->addAction({}, QKeySequence("Alt+Backspace"), &picker, &Picker::follow_back);
  back->setStyleSheet("padding: 2px 8px");
  back->hide();
  connect(back, &QPushButton::clicked, &picker, &Picker::follow_back);
  connect(&picker, &Picker::changed, back, [back, &picker, &document] {
    const NodeId origin = picker.origin();
    back->setVisible(origin != 0);
    if (origin == 0) return;
    const QString label =
        back->fontMetrics().elidedText(qs(document.workspace().label(origin)), Qt::ElideMiddle, 140);
    back->setText(tr("◂ Back to %1").arg(QString(label).replace('&', "&&")));
  });
  // Over the text's corner, so that it takes no line from it.
  auto* side = new QWidget;
  auto* grid = make_layout<QGridLayout>(side);
  grid->addWidget(text_, 0, 0);
  auto* corner = make_layout<QVBoxLayout>(nullptr, {0, 0, 16, 14});
  corner->addWidget(back);
  grid->addLayout(corner, 0, 0, Qt::AlignRight | Qt::AlignBottom);
  return side;
}

void ExplainPanel::present(const Insight& insight) {
  if (const QString text = qs(join(insight.text, "\n")); text != text_->toPlainText()) {
    const int scrolled = text_->verticalScrollBar()->value();
    text_->setPlainText(text);
    text_->verticalScrollBar()->setValue(scrolled);
  }
  // Tables need their lines whole; beside plots there are only formulas, and less room.
  text_->setLineWrapMode(insight.profile ? QPlainTextEdit::WidgetWidth : QPlainTextEdit::NoWrap);
  plots_->setVisible(insight.profile.has_value());
  if (curve_->isHidden() == insight.curve.has_value()) setSizes({insight.curve ? 1700 : 3500, 5000});
  curve_->setVisible(insight.curve.has_value());
  if (insight.curve) curve_->set_data(curve_plot(*insight.curve));
  if (!insight.profile) return;
  input_->set_data(profile_plot(*insight.profile, false));
  output_->set_data(profile_plot(*insight.profile, true));
}

}  // namespace fovea::ui
