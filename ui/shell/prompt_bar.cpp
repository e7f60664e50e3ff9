#include "ui/shell/prompt_bar.h"

#include <QPushButton>
#include <QToolButton>

#include "ui/widgets/controls.h"

namespace fovea::ui {

PromptBar::PromptBar(Prompts& prompts) : prompts_(prompts) {
  make_layout<QVBoxLayout>(this);
  connect(&prompts, &Prompts::changed, this, &PromptBar::refresh);
}

QWidget* PromptBar::make_line(const QString& topic, const Prompt& prompt) {
  auto* line = new QFrame;
  line->setProperty("role", "prompt");
  QLabel* text = make_note("");
  describe(text, tr("Prompt: %1").arg(topic));
  auto* row = make_layout<QHBoxLayout>(line, {14, 6, 8, 8}, 8);
  row->addWidget(text, 1);
  set_note(text, prompt.text);
  for (const Answer& answer : prompt.answers) {
    auto* button = new QPushButton(answer.label);
    describe(button, answer.label);
    connect(button, &QPushButton::clicked, this, [this, topic, answer] {
      // An answer that opens a dialog may come to nothing, so its question stays.
      if (!answer.label.endsWith("…")) prompts_.withdraw(topic);
      answer.act();
    });
    row->addWidget(button);
  }
  QToolButton* close = make_close_button(tr("Dismiss %1").arg(topic));
  connect(close, &QToolButton::clicked, this, [this, topic] { prompts_.withdraw(topic); });
  row->addWidget(close);
  return line;
}

void PromptBar::refresh() {
  clear_layout(layout());
  constexpr int kMostShown = 4;
  for (const auto& [topic, prompt] : prompts_.all()) {
    if (layout()->count() < kMostShown) layout()->addWidget(make_line(topic, prompt));
  }
  if (const Index waiting = std::ssize(prompts_.all()) - kMostShown; waiting > 0) {
    QLabel* more =
        make_label(tr("%1 more will follow as you answer or dismiss these.").arg(waiting), "muted");
    more->setContentsMargins(14, 4, 8, 4);
    layout()->addWidget(more);
  }
}

}  // namespace fovea::ui
