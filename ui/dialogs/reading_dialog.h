#pragma once

#include "core/engine/source.h"
#include "ui/document/job.h"
#include "ui/widgets/form_dialog.h"

class QPlainTextEdit;

namespace fovea::ui {

/// A file, or else pasted text, that has more than one reading.
struct Doubtful {
  std::string name;
  FileOrigin origin;  ///< Its choices are the answers to start from.
  std::string pasted;
};

/// Asks each question that the file raises, and shows the values that the answers give.
class ReadingDialog : public FormDialog {
  Q_OBJECT
 public:
  ReadingDialog(Doubtful subject, QWidget* window);

  const Choices& choices() const { return choices_; }

 private:
  struct Attempt;

  static Attempt attempt(const Doubtful& subject, const Choices& preferred, const Context& context);
  void refresh() override;
  void present(const Attempt& attempt);

  Doubtful subject_;
  Choices choices_;
  std::map<std::string, QComboBox*> answers_;
  QPlainTextEdit* lines_;
  QPlainTextEdit* values_;
  Job job_{tr("Reading")};
};

}  // namespace fovea::ui
