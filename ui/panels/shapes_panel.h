#pragma once

#include <QWidget>
#include <map>

#include "ui/document/document.h"

class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;

namespace fovea::ui {

/// Shape inference to play with: type shapes with `?` and `*`, and see the result or the conflict. It starts
/// from the selected step and never changes it.
class ShapesPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ShapesPanel(Document& document);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void follow_step();
  void start_from(const Step& step);
  void infer();

  Document& document_;
  std::optional<Step> followed_;
  bool edited_ = false;
  QComboBox* ops_;
  QLabel* result_;
  QLabel* conflict_;
  QGridLayout* grid_;
  std::map<std::string, QLineEdit*> fields_;
};

}  // namespace fovea::ui
