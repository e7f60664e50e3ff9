#pragma once

#include <QWidget>

#include "core/code/snippets.h"
#include "ui/document/document.h"

class QPlainTextEdit;

namespace fovea::ui {

class Segments;

/// The selected step as a command, as C++ and as framework code.
class CodePanel : public QWidget {
  Q_OBJECT

 public:
  explicit CodePanel(Document& document);

  void show_language(Language language);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();

  Document& document_;
  Segments* languages_;
  QPlainTextEdit* text_;
};

}  // namespace fovea::ui
