#pragma once

#include <QWidget>

#include "ui/document/prompts.h"

namespace fovea::ui {

/// Shows each prompt as a line with a button for each answer.
class PromptBar : public QWidget {
  Q_OBJECT

 public:
  explicit PromptBar(Prompts& prompts);

 private:
  void refresh();
  QWidget* make_line(const QString& topic, const Prompt& prompt);

  Prompts& prompts_;
};

}  // namespace fovea::ui
