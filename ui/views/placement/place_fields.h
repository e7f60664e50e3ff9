#pragma once

#include <QWidget>

#include "ui/document/glimpse_editor.h"

namespace fovea::ui {

class ValueEdit;

/// The numbers of the selected box or theta, all in view, which a table this narrow cannot give.
class PlaceFields : public QWidget {
 public:
  explicit PlaceFields(GlimpseEditor& editor);

 private:
  /// The selected one, or else an image's only one; -1 for none.
  Index glimpse() const;
  void refresh();
  void enter(Index column, const QString& text);

  GlimpseEditor& editor_;
  Lines columns_;
  std::vector<ValueEdit*> fields_;
};

}  // namespace fovea::ui
