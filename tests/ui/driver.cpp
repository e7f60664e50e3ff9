#include "tests/ui/driver.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QPlainTextEdit>
#include <QSettings>

#include "core/io/tensor_writer.h"
#include "ui/imaging/qt_images.h"
#include "ui/shell/menus.h"

namespace fovea::test {

void prepare_application() {
  QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  QCoreApplication::setOrganizationName("fovea");
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope,
                     QString::fromStdString(scratch_path("settings")));
  qputenv("XDG_DATA_HOME", scratch_path("data").c_str());
  qputenv("XDG_RUNTIME_DIR", scratch_path("").c_str());
  ui::apply_saved_theme();
  ui::add_qt_image_formats();
}

Driver::Driver(const std::vector<const Backend*>& backends) : window(backends, cpu_backend()) {
  window.resize(1280, 720);
  window.reset_layout();
  window.show();
  if (!QTest::qWaitForWindowActive(&window)) throw std::runtime_error("the window did not open");
  settle();
}

void Driver::settle() {
  // A result can start more work, and so can the repaint that follows it.
  for (int quiet_rounds = 0; quiet_rounds < 3;) {
    QCoreApplication::processEvents();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    const bool busy = std::ranges::any_of(ui::Job::all(), &ui::Job::busy);
    quiet_rounds = busy ? 0 : quiet_rounds + 1;
    if (busy) QThread::usleep(200);
  }
}

bool Driver::shows(const QString& name) {
  return std::ranges::any_of(window.findChildren<QWidget*>(), [&](QWidget* widget) {
    return widget->accessibleName() == name && widget->isVisible();
  });
}

QString Driver::text(const QString& name) {
  const QWidget& widget = find(name);
  return widget.property(qobject_cast<const QPlainTextEdit*>(&widget) ? "plainText" : "text").toString();
}

void Driver::open(const std::string& path) {
  key(Qt::Key_O, Qt::ControlModifier);
  answer_dialog(path);
}

void Driver::open(const Tensor& tensor, const std::string& name) {
  save_tensor(tensor, scratch_path(name));
  open(scratch_path(name));
}

void Driver::choose(const QString& entry) {
  // Some menus are filled as they open.
  for (QMenu* menu : window.menuBar()->findChildren<QMenu*>()) emit menu->aboutToShow();
  QAction* found = nullptr;
  for (QAction* action : window.findChildren<QAction*>()) {
    const QString text = action->text().remove('&');
    if (text == entry || (!found && text.startsWith(entry))) found = action;
  }
  if (!found) throw std::runtime_error("no menu has " + entry.toStdString());
  found->trigger();
  settle();
}

void Driver::answer_dialog(const std::string& path) {
  auto* dialog = window.findChild<QFileDialog*>();
  if (!dialog) throw std::runtime_error("no file dialog is open");
  auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
  name->setText(QString::fromStdString(path));
  QTest::keyClick(name, Qt::Key_Return);
  settle();
  QWidget* front = QApplication::activeModalWidget() ? QApplication::activeModalWidget() : &window;
  if (!front->isVisible()) return;
  front->activateWindow();
  if (qobject_cast<QFileDialog*>(front) || !QTest::qWaitForWindowActive(front))
    throw std::runtime_error("the dialog stayed open");
}

void Driver::press(const QString& button) {
  auto& widget = find<QAbstractButton>(button);
  click(widget, QPointF(8, widget.height() / 2.0));
}

void Driver::type(const QString& field, const QString& text) {
  auto& edit = find<QLineEdit>(field);
  edit.setFocus();
  edit.selectAll();
  QTest::keyClick(&edit, Qt::Key_Backspace);
  QTest::keyClicks(&edit, text);
  // In a dialog, Enter would accept it.
  edit.window() == &window ? key(Qt::Key_Return) : settle();
}

void Driver::pick_option(const QString& combo, const QString& option) {
  auto& box = find<QComboBox>(combo);
  const int row = box.findText(option);
  if (row < 0) throw std::runtime_error("there is no option " + option.toStdString());
  box.showPopup();
  box.view()->setCurrentIndex(box.model()->index(row, 0));
  QTest::keyClick(box.view(), Qt::Key_Return);
  settle();
  box.activateWindow();
  if (!QTest::qWaitForWindowActive(box.window())) throw std::runtime_error("the list stayed open");
}

void Driver::key(int key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(window.windowHandle(), static_cast<Qt::Key>(key), modifiers);
  settle();
}

void Driver::point(QWidget& widget, QPointF at) {
  QTest::mouseMove(window_of(widget), in_window(widget, at));
  settle();
}

void Driver::click(QWidget& widget, QPointF at, Qt::KeyboardModifiers modifiers) {
  QTest::mouseMove(window_of(widget), in_window(widget, at));
  QTest::mouseClick(window_of(widget), Qt::LeftButton, modifiers, in_window(widget, at));
  settle();
}

void Driver::drag(QWidget& widget, QPointF from, QPointF to, Qt::MouseButton button) {
  constexpr int kMoves = 6;
  point(widget, from);
  QTest::mousePress(window_of(widget), button, {}, in_window(widget, from));
  for (int i = 1; i <= kMoves; ++i) point(widget, from + (to - from) * i / kMoves);
  QTest::mouseRelease(window_of(widget), button, {}, in_window(widget, to));
  settle();
}

QPointF Driver::place_of(const QString& canvas_name, const Dims& index) {
  const ui::Canvas& shown = canvas(canvas_name);
  return shown.camera()
      .rect_of(shown.plane().blocks_of(Box::of_element(index), shown.plane().all()).at(0))
      .center();
}

QRgb Driver::pixel(const QString& canvas_name, QPointF at) {
  return canvas(canvas_name).grab().toImage().pixel(at.toPoint());
}

}  // namespace fovea::test
