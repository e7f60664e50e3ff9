#pragma once

#include <QApplication>
#include <QLabel>
#include <QListView>
#include <QThread>

#include "tests/support/testing.h"
#include "ui/shell/main_window.h"

namespace fovea::test {

/// Does what the program does before it opens a window, with settings of the test's own.
void prepare_application();

/// A real window, worked through mouse and key events. Each action returns once all work has settled.
class Driver {
 public:
  explicit Driver(const std::vector<const Backend*>& backends = {&reference_backend(), &cpu_backend()});

  ui::MainWindow window;
  ui::Session& session = window.session();

  /// The visible widget with this accessible name. Throws if there is none.
  template <class Widget = QWidget>
  Widget& find(const QString& name) {
    // An open dialog comes first, as it does for the user.
    const QWidget* dialog = QApplication::activeModalWidget();
    for (Widget* widget :
         (dialog ? dialog->findChildren<Widget*>() : QList<Widget*>()) + window.findChildren<Widget*>()) {
      if (widget->accessibleName() == name && widget->isVisible()) return *widget;
    }
    throw std::runtime_error("nothing visible is named " + name.toStdString());
  }
  bool shows(const QString& name);
  /// Of a label, line edit or text pane.
  QString text(const QString& name);
  ui::Canvas& canvas(const QString& name) { return find<ui::Canvas>(name); }

  static void settle();
  void open(const std::string& path);
  /// Saves the tensor and opens the file.
  void open(const Tensor& tensor, const std::string& name = "tensor.npy");
  /// Triggers the menu entry that starts with this text.
  void choose(const QString& entry);
  /// Types the name into the file dialog that is open.
  void answer_dialog(const std::string& path);

  void press(const QString& button);
  void type(const QString& field, const QString& text);
  void pick_option(const QString& combo, const QString& option);
  void key(int key, Qt::KeyboardModifiers modifiers = {});
  void point(QWidget& widget, QPointF at);
  void click(QWidget& widget, QPointF at, Qt::KeyboardModifiers modifiers = {});
  void drag(QWidget& widget, QPointF from, QPointF to, Qt::MouseButton button = Qt::LeftButton);

  /// Where the middle of an element is drawn.
  QPointF place_of(const QString& canvas_name, const Dims& index);
  QRgb pixel(const QString& canvas_name, QPointF at);

  const Step& step() const { return *session.document.current_step(); }
  Tensor output() const { return session.results.tensor_of(session.document.current()); }

 private:
  /// The widget may be in a dialog.
  static QWindow* window_of(QWidget& widget) { return widget.window()->windowHandle(); }
  static QPoint in_window(QWidget& widget, QPointF at) { return widget.mapTo(widget.window(), at.toPoint()); }
};

}  // namespace fovea::test
