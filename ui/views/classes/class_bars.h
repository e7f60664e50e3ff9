#pragma once

#include <QWidget>

#include "ui/document/session.h"
#include "ui/widgets/plot.h"

class QLabel;

namespace fovea::ui {

class ValueEdit;

/// For an op that draws classes: one row's logits as bars to drag, over its probabilities and drawn shares.
class ClassBars : public QWidget {
  Q_OBJECT

 public:
  explicit ClassBars(Session& session);
  void add_to_header(QWidget* widget);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Study {
    Index first_class = 0;
    std::vector<double> probabilities;
    std::vector<double> shares;
    Index samples = 0;
  };

  static Study study(const StepResult& result, Index row, Range classes, const Context& context);
  Tensor logits() const;
  Range shown_classes(const Tensor& logits) const;
  void refresh();
  void show_error(const QString& message);
  void set_logits(const Tensor& logits, int gesture);
  void drag(QPointF point);
  void enter_logits(const QString& text);

  Session& session_;
  Index row_ = 0;
  Index first_class_ = 0;
  std::optional<Index> dragged_class_;
  int gesture_ = -1;
  std::tuple<Tensor, Index, Index> studied_;
  QLayout* header_;
  ValueEdit* row_edit_;
  ValueEdit* class_edit_;
  Plot* bars_;
  ValueEdit* text_;
  QLabel* error_;
  Plot* shares_;
  Job job_;
};

}  // namespace fovea::ui
