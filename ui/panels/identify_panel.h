#pragma once

#include <QWidget>

#include "core/identify/identify.h"
#include "ui/document/session.h"

class QBoxLayout;
class QComboBox;
class QLineEdit;

namespace fovea::ui {

/// Asks what made an observed tensor, and opens any answer as steps.
class IdentifyPanel : public QWidget {
  Q_OBJECT

 public:
  explicit IdentifyPanel(Session& session);

  void ask(NodeId input, NodeId observed);

 signals:
  /// An answer has become steps.
  void opened();

 private:
  void list_nodes();
  Tensor tensor_in(const QComboBox* box) const;
  void hold_chosen();
  void start();
  void present(const Verdict& verdict);
  void say(const QString& text, const char* role, const Recipe& steps = {});
  void open_as_steps(const Recipe& steps);

  Session& session_;
  QComboBox* input_;
  QComboBox* observed_;
  QComboBox* offsets_;
  QLineEdit* fixed_;
  QBoxLayout* answers_;
  std::vector<std::pair<NodeId, QString>> listed_;
  bool chosen_by_user_ = false;
  Mystery asked_;
  Job job_{tr("Identifying")};
};

}  // namespace fovea::ui
