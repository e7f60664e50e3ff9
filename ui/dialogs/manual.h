#pragma once

#include <QTextBrowser>

namespace fovea::ui {

/// The manual that ships with the program, in a window of its own.
class Manual : public QTextBrowser {
  Q_OBJECT

 public:
  /// Raises the one that is open, if there is one.
  static void show_over(QWidget* window);

 protected:
  QVariant loadResource(int type, const QUrl& name) override;

 private:
  explicit Manual(QWidget* parent);
  void follow(const QUrl& link);
  void polish_page();
};

}  // namespace fovea::ui
