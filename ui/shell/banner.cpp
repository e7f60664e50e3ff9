#include "ui/shell/banner.h"

#include "ui/widgets/controls.h"

namespace fovea::ui {

Banner::Banner() : text_(make_note("")) {
  setProperty("role", "banner");
  describe(text_, tr("Message"));
  QToolButton* close = make_close_button(tr("Dismiss"));
  auto* row = make_layout<QHBoxLayout>(this, {14, 7, 8, 9}, 8);
  row->addWidget(text_, 1);
  row->addWidget(close, 0, Qt::AlignTop);
  connect(close, &QToolButton::clicked, this, &Banner::dismiss);
  hide();
}

void Banner::report(const QString& message) {
  constexpr int kMostShown = 4;
  reading_time_.setRemainingTime(std::chrono::seconds(8));
  messages_ << message;
  QStringList shown = messages_.mid(0, kMostShown);
  if (messages_.size() > kMostShown) shown << tr("…and %1 more.").arg(messages_.size() - kMostShown);
  set_note(text_, shown.join('\n'));
  show();
}

void Banner::retire() {
  if (isVisible() && reading_time_.hasExpired()) dismiss();
}

void Banner::dismiss() {
  messages_.clear();
  set_note(text_, {});
  hide();
}

}  // namespace fovea::ui
