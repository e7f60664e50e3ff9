#include "ui/panels/histogram_panel.h"

#include "core/base/update.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/plot.h"

namespace fovea::ui {

HistogramPane::HistogramPane(const QString& id, const QString& name)
    : plot_(new Plot(id, tr("%1 histogram").arg(name))), figures_(make_note("muted")) {
  describe(figures_, tr("%1 statistics").arg(name));
  auto* column = make_layout<QVBoxLayout>(this, {}, 2);
  column->addWidget(plot_, 1);
  column->addWidget(figures_);
}

void HistogramPane::show_tensor(const Tensor& tensor, const QString& name) {
  setVisible(static_cast<bool>(tensor));
  if (!update_changes(shown_, tensor)) return;
  if (!tensor) return job_.cancel();
  job_.start(
      [tensor](const Context& context) {
        const Statistics s = statistics_of(tensor, context);
        const auto range = exact_range(tensor, s);
        std::string figures =
            range ? fmt::format("min {}   max {}   mean {:.6g}   deviation {:.6g}", range->first.text(),
                                range->second.text(), static_cast<double>(s.mean), s.deviation())
                  : "no finite values";
        if (s.nans + s.infinities > 0) figures += fmt::format("   {} NaN   {} Inf", s.nans, s.infinities);
        return std::pair(histogram_of(tensor, s, context), figures);
      },
      [this, name](const std::pair<Histogram, std::string>& study) {
        plot_->set_data({.series = {histogram_bars(name, study.first)}});
        set_note(figures_, qs(study.second));
      });
}

HistogramPanel::HistogramPanel(Session& session)
    : session_(session),
      input_(new HistogramPane("input-histogram", tr("Input"))),
      output_(new HistogramPane("output-histogram", tr("Output"))) {
  auto* row = make_layout<QHBoxLayout>(this, {14, 6, 6, 6}, 14);
  row->addWidget(input_, 1);
  row->addWidget(output_, 1);
  session.on_change(this, &HistogramPanel::refresh);
}

void HistogramPanel::showEvent(QShowEvent* /*event*/) { refresh(); }

void HistogramPanel::refresh() {
  const Step* step = session_.document.current_step();
  const int data = step ? step->op->main_input() : -1;
  input_->show_tensor(isVisible() && data >= 0 ? session_.picker.tensor_on(data) : Tensor(),
                      data >= 0 ? qs(step->op->inputs[data].name) : "");
  output_->show_tensor(isVisible() ? session_.picker.tensor_on(kOutput) : Tensor(),
                       step ? tr("output") : tr("values"));
}

}  // namespace fovea::ui
