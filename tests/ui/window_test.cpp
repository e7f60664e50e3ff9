#include <QAbstractButton>
#include <QClipboard>
#include <QMenu>
#include <QScrollArea>
#include <QScrollBar>
#include <QSettings>
#include <QSplitter>
#include <QToolButton>

#include <cmath>
#include "core/ops/registry.h"
#include "tests/ui/driver.h"
#include "ui/widgets/theme.h"

namespace fovea::test {

// Computes nothing until it is cancelled.
class EndlessBackend final : public Backend {
 public:
  explicit EndlessBackend(std::string reason = {}) : reason_(std::move(reason)) {}
  std::string name() const override { return reason_.empty() ? "endless" : "broken"; }
  std::string description(const Context& /*context*/) const override { return {}; }
  std::string unavailable_reason() const override { return reason_; }
  Tensor compute(const Call& /*call*/, TensorBuilder& /*out*/, const Context& context) const override {
    for (;; QThread::msleep(1)) context.check();
  }

 private:
  std::string reason_;
};

// The rules that hold for every view.
class WindowTest : public QObject {
  Q_OBJECT

 private slots:
  void cleanup() { QSettings().clear(); }

  void zoom_and_pan_are_familiar_and_never_smooth() {
    Driver driver;
    driver.open(Tensor::from<std::uint8_t>({1, 2}, {0, 255}));
    ui::Canvas& canvas = driver.canvas("Output");
    const QPointF seam = canvas.camera().to_screen({1, 0.1});
    QCOMPARE(driver.pixel("Output", seam - QPointF(4, 0)), qRgb(0, 0, 0));
    QCOMPARE(driver.pixel("Output", seam + QPointF(4, 0)), qRgb(255, 255, 255));

    const ui::Camera fitted = canvas.camera();
    QWheelEvent wheel(seam, canvas.mapToGlobal(seam), {}, {0, 120}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&canvas, &wheel);
    QVERIFY(canvas.camera().scale > fitted.scale);
    QCOMPARE(canvas.camera().to_screen({1, 0.1}), seam);
    driver.drag(canvas, {100, 100}, {130, 112}, Qt::MiddleButton);
    QTest::keyPress(&canvas, Qt::Key_Space);
    driver.drag(canvas, {100, 100}, {130, 112});
    QTest::keyRelease(&canvas, Qt::Key_Space);
    QCOMPARE(canvas.camera().to_screen({1, 0.1}), seam + QPointF(60, 24));
    driver.key(Qt::Key_1);
    QCOMPARE(canvas.camera().scale, 1);
    driver.key(Qt::Key_F);
    QCOMPARE(canvas.camera().origin, fitted.origin);
  }

  void any_tensor_has_a_view() {
    Driver driver;
    for (const Dims& dims : {Dims{}, Dims{1000}, Dims{2, 2, 2, 2, 2, 2, 2, 2}}) {
      driver.open(ramp(dims, DType::int64));
      driver.canvas("Output").setFocus();
      driver.key(Qt::Key_Right);
      QVERIFY(driver.text("Explanation").startsWith("tensor.npy["));
    }
    driver.open(ramp({3, 0}));
    QCOMPARE(driver.canvas("Output").message(), "Empty: float32 3×0");

    driver.open(Tensor::from<double>({2, 2}, {NAN, INFINITY, 1, 2}));
    const QPointF off_centre(0, 30);
    QCOMPARE(driver.pixel("Output", driver.place_of("Output", {0, 0}) + off_centre), kNanColour);
    QCOMPARE(driver.pixel("Output", driver.place_of("Output", {0, 1}) + off_centre), kPlusInfinityColour);
    emit driver.find<QToolButton>("Colours").menu()->aboutToShow();
    driver.choose("grey");
    driver.type("Range end", "6");
    QCOMPARE(driver.pixel("Output", driver.place_of("Output", {1, 1}) + off_centre), qRgb(51, 51, 51));
    emit driver.find<QToolButton>("Axes").menu()->aboutToShow();
    driver.choose("rows");
    QCOMPARE(driver.text("Axes"), "W H");
  }

  void files_are_dropped_and_values_pasted() {
    Driver driver;
    QMimeData data;
    data.setUrls(
        {QUrl::fromLocalFile(QString::fromStdString(source_path("tests/files/corpus/lossless.webp")))});
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&driver.window, &enter);
    QApplication::sendEvent(&driver.window, &drop);
    Driver::settle();
    QCOMPARE(driver.canvas("Input").picture().tensor.dims(), (Dims{1, 6, 7, 3}));
    QGuiApplication::clipboard()->setText("[[0, 1], [2, 3]]\n");
    driver.key(Qt::Key_V, Qt::ControlModifier);
    FOVEA_SAME(driver.output(), ramp({2, 2}, DType::float64));
    QImage image(9, 8, QImage::Format_ARGB32);
    image.fill(qRgba(10, 20, 30, 1));
    QGuiApplication::clipboard()->setImage(image);
    driver.key(Qt::Key_V, Qt::ControlModifier);
    QCOMPARE(values_of(driver.canvas("Input").picture().tensor.view({4})),
             (std::vector<double>{10, 20, 30, 1}));
    driver.click(*driver.find<QListView>("Tensors").viewport(), {40, 20});
    driver.key(Qt::Key_Delete);
    QCOMPARE(driver.session.document.workspace().steps.size(), 1);
    driver.key(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(driver.session.document.workspace().steps.size(), 2);
  }

  void long_work_looks_stale_shows_progress_and_can_be_cancelled() {
    const EndlessBackend endless;
    const EndlessBackend broken("no driver");
    Driver driver({&cpu_backend(), &endless, &broken});
    QVERIFY(!driver.find("Broken").isEnabled() && driver.find("Broken").toolTip().contains("no driver"));
    driver.choose("Open samples");
    QTest::mouseClick(&driver.find("Endless"), Qt::LeftButton);
    QTRY_VERIFY(driver.shows("Progress") && driver.canvas("Output").is_stale());
    driver.press("Cancel");
    QTRY_VERIFY(!driver.shows("Progress"));
    driver.choose("Output as .npy");
    QVERIFY(driver.text("Message").contains("no up-to-date result"));
    driver.press("CPU");
    QVERIFY(!driver.canvas("Output").is_stale());
  }

  void nothing_is_clipped_at_1280_by_720_and_every_control_has_a_name() {
    Driver driver;
    driver.choose("Open samples");
    for (const Op& op : all_ops()) {
      driver.choose(QString::fromStdString(op.name));
      QCOMPARE(driver.window.size(), QSize(1280, 720));
      for (const QScrollArea* area : driver.window.findChildren<QScrollArea*>())
        QVERIFY2(!area->horizontalScrollBar()->isVisible(), op.name.c_str());
      for (const QWidget* widget : driver.window.findChildren<QWidget*>()) {
        const bool named = !widget->accessibleName().isEmpty() ||
                           !widget->property("text").toString().isEmpty() || widget->inherits("QTabBar");
        QVERIFY2(named || !widget->isVisible() || (widget->focusPolicy() & Qt::TabFocus) == 0,
                 widget->metaObject()->className());
      }
      driver.key(Qt::Key_Z, Qt::ControlModifier);
    }
  }

  void theme_and_layout_are_remembered() {
    {
      Driver driver;
      driver.choose("Dark theme");
      QCOMPARE(driver.pixel("Output", {5, 5}), ui::theme().canvas.rgb());
      QVERIFY(ui::theme().canvas.lightness() > 200);
      driver.window.findChild<QSplitter*>(QString(), Qt::FindDirectChildrenOnly)->setSizes({150, 800, 330});
      driver.window.close();
    }
    ui::MainWindow again({&cpu_backend()}, cpu_backend());
    again.resize(1280, 720);
    again.show();
    QCOMPARE(again.findChild<QSplitter*>(QString(), Qt::FindDirectChildrenOnly)->sizes()[0], 150);
    QCOMPARE(QSettings().value("dark"), false);
    ui::apply_theme(true);
  }
};

FOVEA_TEST(WindowTest)

}  // namespace fovea::test

#include "window_test.moc"
