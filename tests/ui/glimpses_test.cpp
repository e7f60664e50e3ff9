#include <QClipboard>
#include <QTableView>

#include "core/render/sheet.h"
#include "tests/ui/driver.h"
#include "ui/widgets/theme.h"

namespace fovea::test {

class GlimpsesTest : public QObject {
  Q_OBJECT

  static std::string photo_path() { return source_path("resources/samples/chelsea.png"); }

  static Dims corner(const Driver& driver, Index glimpse) {
    const Window window = driver.session.glimpses.footprint(glimpse).value().bounds();
    return {window.rows.start, window.columns.start};
  }

  static QPointF on_image(Driver& driver, double y, double x) {
    return driver.canvas("Input").camera().to_screen({x, y});
  }

  static void edit_offset(Driver& driver, int row, int column, const QString& text) {
    auto& table = driver.find<QTableView>("Glimpses");
    driver.click(*table.viewport(), table.visualRect(table.model()->index(row, column)).center());
    driver.key(Qt::Key_F2);
    QTest::keyClicks(QApplication::focusWidget(), text);
    driver.key(Qt::Key_Return);
  }

 private slots:
  void the_first_start_shows_a_photo_with_glimpses() {
    Driver driver;
    driver.choose("Open samples");
    QCOMPARE(driver.output().dims(), (Dims{4, 64, 64, 3}));
    QVERIFY(driver.text("Explanation").contains("copied from input[0, 114, 171, 0]"));
    QVERIFY(!driver.session.document.history().canUndo());
  }

  void open_place_drag_change_undo_export() {
    Driver driver;
    driver.open(photo_path());
    const Tensor photo = load_tensor(photo_path());
    ui::Canvas& canvas = driver.canvas("Input");
    driver.click(canvas, on_image(driver, 50, 380));
    QCOMPARE(driver.output().dims()[0], 5);
    const Dims placed = corner(driver, 4);
    QVERIFY(std::abs(placed[0] - 18) <= 2 && std::abs(placed[1] - 348) <= 2);

    const int edits = driver.session.document.history().count();
    driver.drag(canvas, on_image(driver, 50, 380), on_image(driver, 5, 450));
    QCOMPARE(driver.session.document.history().count(), edits + 1);
    QVERIFY(corner(driver, 4)[0] < 0 && corner(driver, 4)[1] + 64 > 451);
    const Tensor offsets = driver.session.glimpses.places();

    GlimpseOptions options{.size = {64, 64}};
    const auto matches_core = [&] {
      return differences(driver.output(), extract_glimpse(photo, offsets, options));
    };
    QCOMPARE(matches_core(), "");
    driver.pick_option("noise", "gaussian");
    options.noise = Noise::gaussian;
    QCOMPARE(matches_core(), "");
    driver.type("seed 1", "-9223372036854775808");
    options.seed[1] = std::numeric_limits<Index>::min();
    QCOMPARE(matches_core(), "");
    driver.type("size w", "40");
    options.size[1] = 40;
    QCOMPARE(matches_core(), "");
    const Tensor wanted = driver.output();
    driver.press("tf2");
    driver.press("centered");
    options.convention = Convention::tf2;
    options.centered = false;
    QCOMPARE(matches_core(), "");
    driver.press("normalized");
    options.normalized = false;
    QCOMPARE(matches_core(), "");
    driver.press("ram");
    options = {options.size, Convention::ram, true, true, options.noise, options.seed};
    QCOMPARE(matches_core(), "");

    for (int i = 0; i < 4; ++i) driver.key(Qt::Key_Z, Qt::ControlModifier);
    FOVEA_SAME(driver.output(), wanted);
    driver.key(Qt::Key_E, Qt::ControlModifier);
    driver.answer_dialog(scratch_path("exported"));
    FOVEA_SAME(load_tensor(scratch_path("exported.npy")), wanted);
    driver.choose("Output as PNG");
    driver.press("Accept");
    driver.answer_dialog(scratch_path("exported.png"));
    const QImage sheet(QString::fromStdString(scratch_path("exported.png")));
    for (Index i = 0; i < wanted.size(); i += 3) {
      const Dims at = unflatten(wanted.dims(), i);
      const auto* rgb = wanted.data<std::uint8_t>() + i;
      QCOMPARE(sheet.pixel(at[0] % 3 * (40 + kSheetGap) + at[2], at[0] / 3 * (64 + kSheetGap) + at[1]),
               qRgb(rgb[0], rgb[1], rgb[2]));
    }
  }

  void boxes_and_fill_are_drawn_where_the_op_reads() {
    Driver driver;
    driver.open(ramp({1, 12, 16, 3}, DType::uint8), "small.png");
    driver.type("Range start", "0");
    const Window window = driver.session.glimpses.footprint(3).value().bounds();
    QVERIFY(window.columns.start < 0);
    const QRectF box = driver.canvas("Input").camera().rect_of(CellBlock{window.rows, window.columns});
    QCOMPARE(driver.pixel("Input", {box.right() + 0.5, box.center().y()}), ui::glimpse_colour(3).rgb());
    const auto* fill =
        driver.output().data<std::uint8_t>() + flat_index(driver.output().dims(), {3, 0, 0, 0});
    QCOMPARE(driver.pixel("Input", box.topLeft() + QPointF(4, 6)), qRgb(fill[0], fill[1], fill[2]));

    driver.choose("Copy view");
    QCOMPARE(QGuiApplication::clipboard()->image().pixel((box.topLeft() + QPointF(4, 6)).toPoint()),
             qRgb(fill[0], fill[1], fill[2]));
  }

  void resize_nudge_and_delete() {
    Driver driver;
    driver.open(photo_path());
    driver.canvas("Input").zoom_to(1);
    driver.drag(driver.canvas("Input"), on_image(driver, 82, 139), on_image(driver, 72, 150));
    QCOMPARE(driver.output().dims(), (Dims{4, 74, 53, 3}));
    QCOMPARE(corner(driver, 0), (Dims{72, 150}));
    driver.key(Qt::Key_Left);
    driver.key(Qt::Key_Down, Qt::ShiftModifier);
    QCOMPARE(corner(driver, 0), (Dims{82, 149}));
    driver.key(Qt::Key_Right, Qt::AltModifier);
    QCOMPARE(driver.text("size w"), "54");
    const Dims second = corner(driver, 1);
    driver.key(Qt::Key_Delete);
    QCOMPARE(corner(driver, 0), second);
    for (int i = 0; i < 4; ++i) driver.key(Qt::Key_Delete);
    QVERIFY(driver.canvas("Output").message().startsWith("Empty"));
    driver.key(Qt::Key_Return);
    QCOMPARE(driver.output().dims()[0], 1);
  }

  void keeping_windows_converts_the_numbers() {
    Driver driver;
    driver.open(photo_path());
    driver.pick_option("noise", "zero");
    const Tensor before = driver.output();
    driver.press("Keep windows in place");
    for (const char* button : {"centered", "tf2", "normalized"}) {
      driver.press(button);
      FOVEA_SAME(driver.output(), before);
    }
    QCOMPARE(driver.session.glimpses.place(3), (Place{253, -18}));
    driver.press("ram");
    FOVEA_SAME(driver.output(), before);
    QCOMPARE(driver.find<QTableView>("Glimpses").model()->headerData(1, Qt::Horizontal), "x");
  }

  void each_image_of_a_batch_has_its_own_glimpses() {
    Driver driver;
    driver.open(ramp({3, 1, 28, 28}));
    driver.choose("extract_glimpse");
    QCOMPARE(driver.output().dims(), (Dims{3, 4, 1, 8, 8}));
    driver.type("Position on axis 0", "2");
    QCOMPARE(driver.canvas("Output").plane().arrangement().position[0], 2);
    edit_offset(driver, 1, 2, "-0.5");
    QCOMPARE(driver.session.glimpses.places().at({2, 1, 1}).text(), "-0.5");
    QCOMPARE(driver.session.glimpses.places().at({1, 1, 1}).text(), "0.41");
    driver.click(driver.canvas("Input"), on_image(driver, 2, 24));
    QCOMPARE(driver.session.glimpses.selected(), 14);
    driver.point(driver.window, {2, 2});
    QVERIFY(driver.text("Explanation").startsWith("output[2, "));

    // Another input keeps the glimpses and the size, and takes its own layout.
    driver.open(photo_path());
    edit_offset(driver, 0, 1, "0.125");
    driver.pick_option("input", "tensor.npy");
    QCOMPARE(driver.output().dims(), (Dims{3, 4, 1, 64, 64}));
    QCOMPARE(driver.session.glimpses.places().at({2, 0, 0}).text(), "0.125");
  }

  void pointing_explains_copies_and_fill() {
    Driver driver;
    driver.open(photo_path());
    driver.point(driver.canvas("Output"), driver.place_of("Output", {3, 10, 40, 0}));
    QVERIFY(
        driver.text("Explanation").contains("output[3, 10, 40, 0] = 123, copied from input[0, 263, 22, 0]"));
    QVERIFY(driver.text("Explanation").contains("ram (x -0.936, y 0.9)"));
    QCOMPARE(driver.text("Readout"), "[3, 10, 40, 0:3] = 123  78  45");
    QCOMPARE(driver.pixel("Input", on_image(driver, 263.5, 22.5) + QPointF(-3.5, 0)), QColor(0xffd84d).rgb());
    driver.point(driver.canvas("Output"), driver.place_of("Output", {3, 60, 4, 0}));
    QVERIFY(driver.text("Explanation").contains("lo + u·(hi − lo)"));
  }

  void bad_input_leaves_the_workspace_as_it_was() {
    Driver driver;
    driver.open(photo_path());
    const Workspace before = driver.session.document.workspace();
    driver.type("size h", "2000000000");
    QVERIFY(driver.text("size error").contains("memory limit"));
    QVERIFY(driver.find("size h").property("invalid").toBool());
    edit_offset(driver, 0, 1, "nan");
    QVERIFY(driver.text("Glimpse error").contains("finite"));
    driver.open(source_path("tests/files/corpus/cut-short.png"));
    QVERIFY(driver.text("Message").contains("cut-short.png: the file is cut short"));
    QVERIFY(driver.session.document.workspace() == before);
    driver.key(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(driver.text("size h"), "64");
    QVERIFY(driver.session.document.workspace() == before);
    driver.type("size h", "20");
    QVERIFY(!driver.shows("size error"));
    QCOMPARE(driver.output().dims()[1], 20);
  }
};

FOVEA_TEST(GlimpsesTest)

}  // namespace fovea::test

#include "glimpses_test.moc"
