#pragma once

#include <QWidget>

#include "core/engine/workspace.h"

class QComboBox;

namespace fovea::ui {

class ValueEdit;

/// Chooses where one input of a step comes from, and the shape of a pattern.
class InputField : public QWidget {
  Q_OBJECT

 public:
  InputField(const Op& op, int input);

  void show_binding(const Workspace& workspace, const Plans& plans, const Step& step);

 signals:
  void bound(const Binding& binding);
  void refused(const Error& error);

 private:
  void enter_shape(const QString& text);

  const Op& op_;
  int input_;
  std::vector<Binding> options_;
  QComboBox* combo_;
  ValueEdit* shape_;
  bool shape_is_bad_ = false;
};

}  // namespace fovea::ui
