#pragma once

#include <QWidget>

#include "core/op/backend.h"
#include "core/op/op.h"
#include "ui/widgets/controls.h"

namespace fovea::ui {

/// The editor of one parameter. It deals in the same text as the command line.
class ParamField : public QWidget {
  Q_OBJECT

 public:
  /// The editor for the parameter's kind.
  static ParamField* make(const Op& op, const Param& param, const std::vector<const Backend*>& backends);

  /// `data` is the spec of the step's data input, where it is known.
  virtual void show_value(const QString& text, const std::optional<Spec>& data) = 0;
  /// `entry` is the one at fault, or -1.
  virtual void show_fault(bool at_fault, int /*entry*/) { set_invalid(this, at_fault); }

 signals:
  void edited(const QString& text);
};

}  // namespace fovea::ui
