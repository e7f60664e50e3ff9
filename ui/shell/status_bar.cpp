#include "ui/shell/status_bar.h"

#include <QProgressBar>

#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

namespace fovea::ui {

StatusBar::StatusBar(Session& session, std::function<int(int)> channel_axis)
    : session_(session),
      channel_axis_(std::move(channel_axis)),
      readout_(new ElidedLabel),
      working_(new QWidget),
      activity_(make_label()),
      progress_(new QProgressBar),
      backend_(make_label({}, "muted")) {
  setSizeGripEnabled(false);
  setContentsMargins(12, 0, 12, 0);
  describe(readout_, tr("Readout"));
  describe(progress_, tr("Progress"));
  readout_->setFont(fixed_font());
  readout_->setProperty("role", "muted");
  readout_->setMinimumHeight(22);
  progress_->setTextVisible(false);
  progress_->setFixedWidth(140);
  auto* cancel = new QToolButton;
  cancel->setText(tr("Cancel"));
  cancel->setProperty("quiet", true);
  describe(cancel, tr("Cancel"), tr("Stop this work (Ctrl+.)"));
  auto* row = make_layout<QHBoxLayout>(working_, {0, 0, 16, 0}, 8);
  for (QWidget* part : std::initializer_list<QWidget*>{activity_, progress_, cancel}) row->addWidget(part);
  addWidget(readout_, 1);
  addPermanentWidget(working_);
  addPermanentWidget(backend_);
  working_->hide();

  connect(cancel, &QToolButton::clicked, this, &StatusBar::cancel_work);
  connect(&session.picker, &Picker::changed, this, &StatusBar::show_readout);
  connect(&session.comparison, &Comparison::changed, this, &StatusBar::show_readout);
  const auto show_backend = [this] {
    const Backend& backend = session_.results.backend();
    backend_->setText(qs(backend.name() + " · " + backend.description(Job::base_context())));
  };
  connect(&session.results, &Results::changed, this, show_backend);
  show_backend();
  connect(&poll_, &QTimer::timeout, this, &StatusBar::show_progress);
  poll_.start(100);
}

void StatusBar::cancel_work() {
  for (Job* job : std::vector(Job::all())) {
    if (!job->activity().isEmpty()) job->cancel();
  }
}

void StatusBar::show_readout() {
  const std::optional<Pick> pick = session_.picker.pick();
  if (!pick || session_.comparison.is_open()) return readout_->clear();
  readout_->setText(
      readout_text(session_.picker.tensor_on(pick->side), pick->index, channel_axis_(pick->side)));
}

void StatusBar::show_progress() {
  constexpr qint64 kQuietMilliseconds = 150;
  const auto slow = std::ranges::find_if(Job::all(), [](const Job* job) {
    return !job->activity().isEmpty() && job->busy() && job->milliseconds_waited() > kQuietMilliseconds;
  });
  working_->setVisible(slow != Job::all().end());
  if (slow == Job::all().end()) return;
  activity_->setText((*slow)->activity() + "…");
  // Work that reports no share, such as decoding a JPEG, gets a moving bar.
  progress_->setMaximum((*slow)->progress() > 0 ? 100 : 0);
  progress_->setValue(qRound(100 * (*slow)->progress()));
}

}  // namespace fovea::ui
