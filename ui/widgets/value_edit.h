#pragma once

#include <QLineEdit>
#include <QTimer>

namespace fovea::ui {

/// A text field that needs no Enter. Spin boxes will not do: they hold 32 bits, or round to two decimals.
class ValueEdit : public QLineEdit {
  Q_OBJECT

 public:
  /// What the Up and Down keys and the wheel do.
  enum class Stepping { none, integer, real };

  explicit ValueEdit(Stepping stepping = Stepping::none);

  /// Leaves alone what the user is still typing.
  void show_value(const QString& text);
  /// Dim text inside the field, such as "h".
  void set_prefix(const QString& prefix);

  QSize sizeHint() const override;

 signals:
  /// Sent on a step, on Enter, on leaving the field, and after a pause in typing.
  void entered(const QString& text);

 protected:
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  void step(int steps);
  void send();

  Stepping stepping_;
  QString prefix_;
  QTimer pause_;
};

}  // namespace fovea::ui
