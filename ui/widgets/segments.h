#pragma once

#include <QButtonGroup>
#include <QWidget>

namespace fovea::ui {

/// A row of buttons of which one is on.
class Segments : public QWidget {
  Q_OBJECT

 public:
  explicit Segments(const QStringList& labels = {});

  void set_labels(const QStringList& labels);
  QAbstractButton* button(int index) const { return group_.button(index); }
  int current() const { return group_.checkedId(); }
  /// Sends no signal.
  void set_current(int index);

 signals:
  void chosen(int index);

 private:
  QButtonGroup group_;
  QStringList labels_;
};

}  // namespace fovea::ui
