#include "ui/views/placement/attention_bar.h"

#include <QAction>
#include <QSlider>
#include <QToolButton>

#include "ui/widgets/controls.h"
#include "ui/widgets/segments.h"

namespace fovea::ui {

AttentionBar::AttentionBar(Session& session)
    : session_(session),
      input_(new Segments({tr("Windows"), tr("Path"), tr("Batch")})),
      output_(new Segments({tr("Patches"), tr("Seen"), tr("Visits"), tr("All visits")})),
      play_(new QToolButton),
      timeline_(new QSlider(Qt::Horizontal)),
      position_(make_label({}, "muted")) {
  setAttribute(Qt::WA_StyledBackground);
  setProperty("role", "stage");
  describe(input_, tr("Input mode"),
           tr("Every window; the numbered path; or a contact sheet of the batch, where a double click opens "
              "an image."));
  describe(output_, tr("Output mode"),
           tr("Each glimpse; the image as the glimpses so far show it; or how many windows cover each pixel, "
              "of this image or the whole batch."));
  describe(play_, tr("Play"), tr("Play or pause the path (K)."));
  describe(timeline_, tr("Timeline"), tr("The present step of the path. Esc on the image shows all of it."));
  describe(position_, tr("Present step"));
  play_->setCheckable(true);
  play_->setShortcut(Qt::Key_K);
  QIcon icon(":/icons/play.svg");
  icon.addFile(":/icons/pause.svg", {}, QIcon::Normal, QIcon::On);
  play_->setIcon(icon);
  play_->setStyleSheet("padding: 2px");
  timeline_->setMinimumWidth(40);
  auto* row = make_layout<QHBoxLayout>(this, {14, 2, 10, 8}, 8);
  for (QWidget* part : std::initializer_list<QWidget*>{input_, play_, timeline_, position_, output_})
    row->addWidget(part, part == timeline_ ? 1 : 0);

  for (Segments* segments : {input_, output_}) {
    connect(segments, &Segments::chosen, this, [this] {
      session_.attention.set_modes(static_cast<InputMode>(input_->current()),
                                   static_cast<OutputMode>(output_->current()));
    });
  }
  connect(play_, &QToolButton::toggled, this, &AttentionBar::play);
  connect(timeline_, &QSlider::valueChanged, this, &AttentionBar::go_to);
  connect(timeline_, &QSlider::actionTriggered, this, [this] { play_->setChecked(false); });
  connect(&clock_, &QTimer::timeout, this,
          [this] { go_to(session_.attention.steps_taken() % session_.glimpses.listed().size()); });
  // An edit would otherwise find the glimpse in hand changed under it.
  connect(&session.document.history(), &QUndoStack::indexChanged, this, [this] { play_->setChecked(false); });
  connect(&session.glimpses, &GlimpseEditor::changed, this, &AttentionBar::refresh);
  connect(&session.attention, &Attention::changed, this, &AttentionBar::refresh);
  hide();
}

void AttentionBar::go_to(Index step) { session_.glimpses.select(session_.glimpses.listed().start + step); }

void AttentionBar::play(bool playing) {
  if (!playing) return clock_.stop();
  Attention& attention = session_.attention;
  const Index steps = session_.glimpses.listed().size();
  if (attention.input_mode() == InputMode::windows)
    attention.set_modes(InputMode::path, attention.output_mode());
  go_to(attention.steps_taken() % steps);
  // A long path goes faster, so that a round takes about ten seconds.
  clock_.start(static_cast<int>(std::clamp<Index>(10000 / steps, 33, 500)));
}

void AttentionBar::refresh() {
  const Attention& attention = session_.attention;
  const GlimpseEditor& glimpses = session_.glimpses;
  const Index steps = attention.active() ? glimpses.listed().size() : 0;
  if (steps < 2) play_->setChecked(false);
  setVisible(attention.active());
  const bool is_batch = glimpses.placing().in.images > 1;
  input_->set_current(static_cast<int>(attention.input_mode()));
  input_->button(static_cast<int>(InputMode::batch))->setEnabled(is_batch);
  output_->set_current(static_cast<int>(attention.output_mode()));
  output_->button(static_cast<int>(OutputMode::all_visits))->setEnabled(is_batch);
  play_->setEnabled(steps > 1);
  timeline_->setEnabled(steps > 1);
  const QSignalBlocker silent(timeline_);
  timeline_->setMaximum(static_cast<int>(std::clamp<Index>(steps - 1, 0, std::numeric_limits<int>::max())));
  timeline_->setPageStep(std::max(1, timeline_->maximum() / 10));
  timeline_->setValue(static_cast<int>(std::min<Index>(attention.steps_taken() - 1, timeline_->maximum())));
  position_->setText(glimpses.selected() < 0 ? tr("all %1").arg(steps)
                                             : tr("t = %1").arg(attention.steps_taken() - 1));
  position_->setFixedWidth(fontMetrics().horizontalAdvance(tr("t = %1").arg(steps)) + 6);
}

}  // namespace fovea::ui
