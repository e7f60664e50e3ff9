#pragma once

#include "core/analysis/generate_locations.h"
#include "ui/document/session.h"
#include "ui/widgets/form_dialog.h"

namespace fovea::ui {

/// Makes the selected step's locations from a seed. The stage shows each try, and Cancel takes them back.
class GenerateDialog : public FormDialog {
  Q_OBJECT

 public:
  /// Does nothing unless a glimpse step that works is selected.
  static void open_on(Session& session, QWidget* window);

  void done(int result) override;

 private:
  GenerateDialog(Session& session, QWidget* window);
  void refresh() override;
  LocationRecipe recipe() const;

  Session& session_;
  Step before_;
  int gesture_;
  std::vector<NodeId> maps_;
  NodeId awaited_ = 0;  ///< A map whose values are still to come.
  QComboBox* source_;
  ValueEdit* count_;
  ValueEdit* seed_;
  ValueEdit* jitter_;
  ValueEdit* centre_;
  ValueEdit* deviation_;
  QComboBox* saliency_;
  QCheckBox* logits_;
  Job job_{tr("Generating locations")};
};

}  // namespace fovea::ui
