#pragma once

#include "core/io/raw.h"
#include "ui/document/job.h"
#include "ui/widgets/form_dialog.h"

namespace fovea::ui {

/// Asks what a headerless file holds, and shows each answer as it is typed.
class RawDialog : public FormDialog {
  Q_OBJECT

 public:
  RawDialog(const std::filesystem::path& path, Index file_bytes, QWidget* window);

  /// Refuses what the fields do not take.
  RawLayout description() const;

 private:
  void refresh() override;

  std::filesystem::path path_;
  Index file_bytes_;
  QComboBox* dtype_;
  ValueEdit* shape_;
  ValueEdit* offset_;
  QCheckBox* big_endian_;
  Job job_{tr("Reading")};
};

}  // namespace fovea::ui
