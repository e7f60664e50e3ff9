#pragma once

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

 private:
  QStringList messages_;
  QLabel* text_;
};

}  // namespace fovea::ui
