#include <QTableView>
#include <numbers>

#include "app/cli/program.h"
#include "core/io/literal.h"
#include "tests/ui/driver.h"
#include "tests/ui/turned_crop.h"
#include "ui/storage/workspace_file.h"

namespace fovea::test {

// An op that exists only here gets all that the program's own have.
class NewOpTest : public QObject {
  Q_OBJECT

  static void start(Driver& driver) {
    driver.open(ramp({24 * 32 * 3}).view({1, 24, 32, 3}), "image.npy");
    driver.session.document.select(driver.session.document.workspace().tensors[0].id);
    driver.choose("turned_crop");
  }

  static QPointF on_screen(Driver& driver, double y, double x) {
    return driver.canvas("Input").camera().to_screen({x, y});
  }

  static bool is_near(const Place& got, const Place& want) {
    return std::ranges::equal(got, want, [](float a, float b) { return std::abs(a - b) < 1e-4; });
  }

  static int command(const QString& words) {
    Lines split;
    for (const QString& word : words.split(' ')) split.push_back(word.toStdString());
    return cli::run_program(split);
  }

 private slots:
  void initTestCase() { add_turned_crop(); }

  void it_has_a_form_and_a_table() {
    Driver driver;
    start(driver);
    QVERIFY(driver.shows("poses") && driver.shows("gain") && driver.shows("Input 2"));
    driver.type("cells", "6");
    QCOMPARE(driver.output().dims(), (Dims{1, 6, 6, 3}));
    const QAbstractItemModel& table = *driver.find<QTableView>("Glimpses").model();
    QCOMPARE(table.headerData(4, Qt::Horizontal).toString(), "angle");
    QCOMPARE(table.index(0, 3).data().toString(), "8");
  }

  void its_footprint_is_moved_turned_and_resized_by_hand() {
    constexpr auto kQuarterTurn = static_cast<float>(std::numbers::pi / 2);
    Driver driver;
    start(driver);
    const ui::GlimpseEditor& glimpses = driver.session.glimpses;
    ui::Canvas& canvas = driver.canvas("Input");
    // The mouse moves by whole pixels.
    canvas.set_camera(ui::Camera{5, {70, 40}});
    driver.drag(canvas, on_screen(driver, 10, 12), on_screen(driver, 12, 16));
    QVERIFY(is_near(glimpses.place(0), {12, 16, 8, 0}));
    driver.drag(canvas, on_screen(driver, 8, 16) - QPointF(0, 18), on_screen(driver, 12, 26));
    QVERIFY(is_near(glimpses.place(0), {12, 16, 8, kQuarterTurn}));
    // The patch's top left corner now lies at the top right.
    driver.drag(canvas, on_screen(driver, 8, 20), on_screen(driver, 6, 22));
    QVERIFY(is_near(glimpses.place(0), {11, 17, 10, kQuarterTurn}));
    QVERIFY(driver.output().at({0, 0, 0, 0}).to_double() <
            driver.output().at({0, 0, 3, 0}).to_double() - 6 * 32 * 3);
    driver.key(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(is_near(glimpses.place(0), {12, 16, 8, kQuarterTurn}));
    driver.click(canvas, on_screen(driver, 4, 4));
    QCOMPARE(driver.output().dims()[0], 2);
  }

  void its_heat_map_follows_the_turned_footprint() {
    Driver driver;
    start(driver);
    driver.session.glimpses.move(0, {12, 16, 10, static_cast<float>(std::numbers::pi / 4)});
    driver.press("Visits");
    const Tensor counts = driver.canvas("Output").picture().tensor;
    QCOMPARE(counts.at({6, 16}).to_double(), 1);
    QCOMPARE(counts.at({7, 11}).to_double(), 0);
    driver.press("Seen");
    QCOMPARE(driver.canvas("Output").picture().tensor.at({6, 16, 0}), driver.output().at({0, 0, 0, 0}));
  }

  void it_comes_back_from_a_workspace() {
    Driver driver;
    start(driver);
    driver.session.glimpses.move(0, {9.5, 13, 7, 0.4F});
    driver.choose("turned_crop_grad");
    driver.press("gain");
    QCOMPARE(driver.output().dims(), Dims{3});
    ui::write_workspace(driver.session.snapshot(), scratch_path("crop.fovea"), {});
    Driver opener;
    opener.open(scratch_path("crop.fovea"));
    FOVEA_SAME(opener.output(), driver.output());
    QCOMPARE(opener.session.glimpses.place(0), (Place{9.5, 13, 7, 0.4F}));
  }

  void it_has_flags_and_its_gradients_are_checked() {
    const QString call =
        "turned_crop --input=@ramp:1,4,4,2 --poses=[[2,2,2,3.14159]] --gain=[1,10] --cells=2";
    const QString out = QString::fromStdString(scratch_path("crop.npy"));
    QCOMPARE(command("run " + call + " -o " + out), 0);
    QCOMPARE(values_of(load_tensor(out.toStdString())),
             (std::vector<double>{20, 210, 18, 190, 12, 130, 10, 110}));
    QCOMPARE(command("gradcheck " + call), 0);
    QCOMPARE(command("gradcheck " + call + " --wrt=gain"), 0);
    QCOMPARE(command("gradcheck " + call + " --wrt=gain --grad=@ones:1,2,2,2 --gradient=[60,64]"), 0);
    QCOMPARE(command("gradcheck " + call + " --wrt=gain --grad=@ones:1,2,2,2 --gradient=[60,65]"), 1);
    FOVEA_REFUSES(command("gradcheck " + call + " --wrt=poses"), "differentiates for input or gain");
  }
};

FOVEA_TEST(NewOpTest)

}  // namespace fovea::test

#include "new_op_test.moc"
