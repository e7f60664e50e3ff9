#include "core/ops/resize/resize.h"
#include "tests/ui/driver.h"
#include "ui/storage/workspace_file.h"
#include "ui/widgets/plot.h"

namespace fovea::test {

class ResizingTest : public QObject {
  Q_OBJECT

  static void start(Driver& driver, const char* op) {
    driver.open(ramp({24 * 32}).view({1, 24, 32, 1}), "image.npy");
    driver.session.document.select(driver.session.document.workspace().tensors[0].id);
    driver.choose(op);
  }
  static std::string argument(Driver& driver, const char* name) { return driver.step().arguments.at(name); }

 private slots:
  void taps_are_shaded_by_sign_and_plotted() {
    Driver driver;
    start(driver, "resize");
    driver.type("size h", "12");
    driver.type("size w", "16");
    driver.pick_option("method", "cubic");
    driver.click(driver.canvas("Output"), driver.place_of("Output", {0, 5, 7, 0}));
    const ui::PlotData& across = dynamic_cast<ui::Plot&>(driver.find("Weights across")).data();
    QCOMPARE(across.series[0].values, (std::vector{-0.09375, 0.59375, 0.59375, -0.09375}));
    QCOMPARE(across.marker.value().x(), 14.5);
    QVERIFY(driver.text("Explanation").contains("x = (7 + 0.5) × 32/16 − 0.5, in float32 = 14.5"));
    const QRgb heavy = driver.pixel("Input", driver.place_of("Input", {0, 10, 14, 0}));
    const QRgb lobe = driver.pixel("Input", driver.place_of("Input", {0, 10, 13, 0}));
    QVERIFY(qRed(heavy) > qBlue(heavy) + 50 && qBlue(lobe) > qRed(lobe) + 50);
    driver.point(driver.canvas("Input"), driver.place_of("Input", {0, 10, 14, 0}));
    QVERIFY(driver.text("Explanation").contains("output[0, 4:6, 6:8, 0]"));

    driver.canvas("Input").set_camera(ui::Camera{100, {0, 0}});
    driver.point(driver.canvas("Output"), driver.place_of("Output", {0, 10, 15, 0}));
    QVERIFY(driver.canvas("Input").visible_cells().columns.contains(30));
  }

  void unread_pixels_are_counted_veiled_and_saved() {
    Driver driver;
    start(driver, "resize");
    driver.type("size h", "6");
    driver.type("size w", "8");
    QCOMPARE(driver.text("Unread share"), "75% of the pixels are never read.");
    const auto shade = [](Driver& of, Index x) {
      return of.pixel("Input", of.place_of("Input", {0, 21, x, 0}));
    };
    const std::array before = {shade(driver, 28), shade(driver, 29)};
    driver.press("Show unread pixels");
    QVERIFY(shade(driver, 28) != before[0] && shade(driver, 29) == before[1]);
    ui::write_workspace(driver.session.snapshot(), scratch_path("unread.fovea"), {});
    Driver opener;
    opener.open(scratch_path("unread.fovea"));
    QCOMPARE(shade(opener, 28), shade(driver, 28));
  }

  void a_convention_hides_what_it_lacks_and_keeps_the_nearest_method() {
    Driver driver;
    start(driver, "resize");
    QVERIFY(driver.shows("antialias") && !driver.shows("cubic_a"));
    driver.pick_option("convention", "pillow");
    driver.pick_option("method", "lanczos");
    QVERIFY(!driver.shows("antialias") && !driver.shows("coordinates"));
    driver.pick_option("convention", "onnx");
    QCOMPARE(argument(driver, "method"), "cubic");
    QVERIFY(driver.shows("cubic_a"));
  }

  void a_click_on_the_sheet_chooses_that_library() {
    Driver driver;
    start(driver, "resize");
    driver.type("size h", "12");
    driver.type("size w", "16");
    driver.pick_option("method", "nearest");
    driver.press("Every library");
    QCOMPARE(driver.canvas("Input").picture().tensor.dims(), (Dims{2, 12, 16, 1}));
    QCOMPARE(driver.canvas("Output").picture().tensor.at({1, 0, 0}).to_double(), 33);
    driver.click(driver.canvas("Input"), driver.place_of("Input", {1, 3, 3, 0}));
    QCOMPARE(argument(driver, "convention"), "pillow");
  }

  void the_size_is_dragged_or_given_by_its_shorter_side() {
    Driver driver;
    start(driver, "resize");
    driver.type("Shorter side", "12");
    QCOMPARE(argument(driver, "size"), "12,16");
    ui::Canvas& canvas = driver.canvas("Output");
    canvas.set_camera(ui::Camera{5, {20, 20}});
    Driver::settle();
    driver.drag(canvas, {100, 80}, {140, 110});
    QCOMPARE(argument(driver, "size"), "18,24");
    driver.press("Keep the aspect");
    driver.drag(canvas, {140, 110}, {90, 120});
    FOVEA_SAME(driver.output(), resize(ramp({1, 24, 32, 1}), {.size = {20, 14}}));
    driver.key(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(argument(driver, "size"), "18,24");
    driver.type("Shorter side", "0");
    QVERIFY(driver.text("Size error").startsWith("shorter side:"));
  }

  void a_slice_is_dragged_as_a_crop_box() {
    Driver driver;
    start(driver, "slice");
    driver.type("index", ":,4:14,19:7:-1");
    ui::Canvas& canvas = driver.canvas("Input");
    canvas.set_camera(ui::Camera{8, {20, 20}});
    const auto at = [&](double y, double x) { return canvas.camera().to_screen({x, y}); };
    driver.drag(canvas, at(9, 14), at(11, 11));
    QCOMPARE(driver.output().at({0, 0, 0, 0}).to_double(), 6 * 32 + 16);
    driver.drag(canvas, at(16, 17), at(30, 20));
    QCOMPARE(driver.output().dims(), (Dims{1, 18, 15, 1}));
    driver.key(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(driver.output().dims(), (Dims{1, 10, 12, 1}));
  }
};

FOVEA_TEST(ResizingTest)

}  // namespace fovea::test

#include "resizing_test.moc"
