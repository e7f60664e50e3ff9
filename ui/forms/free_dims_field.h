#pragma once

#include "ui/forms/param_field.h"

class QGridLayout;
class QRadioButton;

namespace fovea::ui {

class ValueEdit;

/// A shape with one free axis: a box for each axis, a choice of the free one, and shapes that lose nothing.
class FreeDimsField final : public ParamField {
 public:
  FreeDimsField(const Op& op, const Param& param);
  void show_value(const QString& text, const std::optional<Spec>& data) override;
  void show_fault(bool at_fault, int entry) override;

 private:
  struct AxisRow {
    ValueEdit* extent;
    QRadioButton* free;
  };

  void build_rows();
  void show_suggestions(const QString& text);
  QString text_with_free(int free_axis) const;
  void make_free(int axis);

  const Op& op_;
  const Param& param_;
  Spec data_;
  std::vector<AxisRow> rows_;
  QStringList suggested_;
  QGridLayout* axes_;
  QGridLayout* suggestions_;
};

}  // namespace fovea::ui
