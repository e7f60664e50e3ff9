#pragma once

#include <QWidget>

#include "ui/document/glimpse_editor.h"

namespace fovea::ui {

/// The slider that hides boxes with a low score.
class ScoreFilter : public QWidget {
 public:
  explicit ScoreFilter(GlimpseEditor& editor);
};

/// "4 of 100 with a score of 0.5 or more"; empty while none is hidden.
QString shown_boxes_text(const GlimpseEditor& editor);

}  // namespace fovea::ui
