#pragma once

#include <QWidget>

#include "ui/document/session.h"

class QGridLayout;
class QLabel;

namespace fovea::ui {

/// The selected step's inputs and parameters, generated from its op's descriptor. A bad value stays in the
/// form, marked and explained, and reaches the workspace only once the whole step fits again.
class StepForm : public QWidget {
  Q_OBJECT

 public:
  explicit StepForm(Session& session);

 private:
  struct Row {
    std::string name;
    QLabel* label;
    QWidget* field;
    QLabel* error;
  };

  void build(const Op& op);
  void add_row(const std::string& name, const std::string& help, QWidget* field, bool labelled, bool wide);
  void refresh();
  void show_error(const std::optional<Error>& error);
  Step edited_step() const { return draft_.value_or(*session_.document.current_step()); }
  void propose(const std::string& name, const Step& step, bool continues);

  Session& session_;
  NodeId step_ = 0;
  std::optional<Step> draft_;
  std::optional<Error> draft_error_;
  std::pair<std::string, int> gesture_;
  std::vector<Row> rows_;
  QLabel* heading_;
  QLabel* summary_;
  QGridLayout* grid_;
  QLabel* other_error_;
  QLabel* result_;
};

}  // namespace fovea::ui
