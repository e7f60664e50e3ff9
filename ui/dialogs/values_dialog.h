#pragma once

#include "core/io/tensor_writer.h"
#include "ui/document/job.h"
#include "ui/widgets/form_dialog.h"

namespace fovea::ui {

/// Chooses how a tensor's own values are written, and shows the pixels with the rule that gives them.
class ValuesDialog : public FormDialog {
  Q_OBJECT

 public:
  ValuesDialog(Tensor tensor, QWidget* window);

  /// Refuses what the fields do not take.
  SaveOptions options() const;
  /// "png", "tif" or "npy".
  QString suffix() const;

 private:
  void refresh() override;

  Tensor tensor_;
  QComboBox* format_;
  QComboBox* files_;
  ValueEdit* range_;
  Job job_{tr("Drawing the preview")};
};

}  // namespace fovea::ui
