#pragma once

#include <QDeadlineTimer>
#include <QFrame>

class QLabel;

namespace fovea::ui {

/// Reports a failure that belongs to no field, without interrupting the user.
class Banner : public QFrame {
  Q_OBJECT

 public:
  Banner();

  /// Adds to the messages shown.
  void report(const QString& message);
  void dismiss();
  /// For when the user has moved on: goes once there has been time to read it.
  void retire();

 private:
  QStringList messages_;
  QDeadlineTimer reading_time_;
  QLabel* text_;
};

}  // namespace fovea::ui
