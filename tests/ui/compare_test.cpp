#include <QListWidget>
#include <QMenu>
#include <QSlider>
#include <QTabWidget>

#include "core/io/streams.h"
#include "core/io/tensor_writer.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "tests/support/testing.h"
#include "tests/ui/driver.h"

namespace fovea::test {
namespace {

void choose_comparison(Driver& driver, const QString& entry) {
  QMenu* menu = nullptr;
  for (QMenu* each : driver.window.findChildren<QMenu*>()) menu = each->title() == "&Compare" ? each : menu;
  menu->popup({});
  menu->hide();
  driver.window.activateWindow();
  QVERIFY(QTest::qWaitForWindowActive(&driver.window));
  driver.choose(entry);
}

Tensor zeros_except(const Dims& dims, const std::map<Index, float>& planted) {
  std::vector<float> values(element_count(dims));
  for (const auto& [flat, value] : planted) values[flat] = value;
  return Tensor::from(dims, values);
}

}  // namespace

class CompareTest : public QObject {
  Q_OBJECT

 private slots:
  void mismatches_are_counted_and_visited() {
    Driver driver;
    driver.open(zeros_except({2, 300, 9, 200}, {}), "a.npy");
    driver.open(zeros_except({2, 300, 9, 200}, {{7, 0.5F}, {1000000, 2.0F}}), "b.npy");
    choose_comparison(driver, "With a.npy");
    QVERIFY2(driver.text("Comparison").startsWith("2 of"), qPrintable(driver.text("Comparison")));
    driver.press("Next");
    QCOMPARE(driver.session.comparison.focus(), 7);
    driver.press("Worst");
    QCOMPARE(driver.session.comparison.focus(), 1000000);
    QVERIFY(driver.text("Comparison").contains("A is 2"));
    for (const char* name : {"A", "B", "Error map"}) {
      const ui::Canvas& canvas = driver.canvas(name);
      QCOMPARE(canvas.element_at(canvas.rect().center()), unflatten({2, 300, 9, 200}, 1000000));
    }
    driver.type("atol", "1");
    QVERIFY(driver.text("Comparison").startsWith("1 of"));
    driver.press("Close comparison");
    QVERIFY(driver.shows("Output") && !driver.shows("Error map"));
  }

  void one_wrong_element_shows_when_zoomed_out() {
    Driver driver;
    driver.open(zeros_except({2000, 2000}, {}), "a.npy");
    driver.open(zeros_except({2000, 2000}, {{777 * 2000 + 1333, 1e-6F}}), "b.npy");
    choose_comparison(driver, "With a.npy");
    const QImage shown = driver.canvas("Error map").snapshot().convertToFormat(QImage::Format_ARGB32);
    const auto* pixels = reinterpret_cast<const Argb*>(shown.constBits());
    QVERIFY(driver.canvas("Error map").camera().scale < 0.25);
    QCOMPARE(std::count(pixels, pixels + shown.sizeInBytes() / 4, colour_table(ColourMap::viridis).back()),
             1);
  }

  void a_wipe_shows_each_side_in_its_part() {
    Driver driver;
    driver.open(Tensor::from({40, 40}, std::vector<std::uint8_t>(1600, 200)), "light.npy");
    driver.open(Tensor::from({40, 40}, std::vector<std::uint8_t>(1600, 10)), "dark.npy");
    driver.session.document.select(driver.session.document.workspace().tensors.back().id);
    choose_comparison(driver, "With light.npy");
    driver.press("Wipe");
    const auto grey_at = [&](Index column) {
      return qRed(driver.window.grab().toImage().pixel(
          driver.canvas("A").mapTo(&driver.window, driver.place_of("A", {20, column}).toPoint())));
    };
    QTRY_COMPARE(grey_at(5), 10);
    QCOMPARE(grey_at(35), 200);
    QTest::keyClick(&driver.find<QSlider>("Wipe position"), Qt::Key_Home);
    QCOMPARE(grey_at(5), 200);
    driver.press("Flicker");
    QTRY_COMPARE(grey_at(20), 200);
    QTRY_COMPARE(grey_at(20), 10);
  }

  void other_shapes_get_a_message() {
    Driver driver;
    driver.open(ramp({5, 6}), "a.npy");
    driver.open(ramp({6, 7}), "b.npy");
    choose_comparison(driver, "With a.npy");
    QVERIFY(driver.canvas("Error map").message().contains("shapes differ"));
  }

  void a_step_is_compared_with_its_variants_as_it_is_edited() {
    Driver driver;
    driver.choose("depth_to_space");
    choose_comparison(driver, "This step on reference");
    QCOMPARE(driver.session.comparison.contrast().value().difference.mismatches, 0);
    driver.open(ramp({1, 3, 3, 8}));
    QVERIFY(!driver.session.comparison.is_open());
    driver.choose("depth_to_space");
    choose_comparison(driver, "This step with order = crd");
    QVERIFY(driver.session.comparison.contrast().value().difference.mismatches > 0);
    driver.type("block_size", "1");
    QCOMPARE(driver.session.comparison.contrast().value().difference.mismatches, 0);
  }

  void a_gradient_is_checked_and_a_wrong_one_fails() {
    Driver driver;
    driver.open(ramp({4, 5}), "mine.npy");
    driver.choose("softsign_grad");
    choose_comparison(driver, "Gradient with central differences");
    QCOMPARE(driver.session.comparison.contrast().value().difference.mismatches, 0);
    choose_comparison(driver, "Gradient in mine.npy");
    QCOMPARE(driver.session.comparison.contrast().value().difference.mismatches, 20);
  }

  void a_match_opens_as_a_step() {
    Driver driver;
    const Tensor input = ramp({2, 5, 7, 12});
    const Tensor observed =
        run(make_call(op_named("depth_to_space"), {input}, {{"block_size", "2"}, {"order", "crd"}}));
    driver.open(input, "in.npy");
    driver.open(observed, "seen.npy");
    driver.find<QTabWidget>("Panels").setCurrentIndex(6);
    driver.press("Identify");
    QVERIFY2(driver.text("Answer").contains("crd"), qPrintable(driver.text("Answer")));
    driver.press("Open as step");
    FOVEA_SAME(driver.output(), observed);
    QVERIFY(std::holds_alternative<NodeId>(driver.step().inputs[0]));
  }

  void saved_cases_run_and_a_failure_opens_in_compare() {
    Driver driver;
    const std::string suite = scratch_path("mine.json");
    std::string before;
    for (const char* op : {"softsign", "softmax"}) {
      driver.choose(op);
      driver.choose("Save as test case");
      driver.answer_dialog(suite);
      QVERIFY(read_whole_file(suite).starts_with(before));
      before = read_whole_file(suite);
      before.resize(before.rfind('}', before.rfind(']')));
    }
    driver.find<QTabWidget>("Panels").setCurrentIndex(7);
    driver.choose("Suite files");
    driver.answer_dialog(suite);
    QCOMPARE(driver.text("Tally"), "mine.json: 4 passed, 0 failed");

    const std::string expected = read_suite(suite)[1].expect;
    save_tensor(zeros_except(driver.output().dims(), {}), expected);
    driver.pick_option("Backend to test", "cpu");
    driver.press("Run");
    QCOMPARE(driver.text("Tally"), "mine.json: 1 passed, 1 failed");
    driver.press("JUnit");
    driver.answer_dialog(scratch_path("report.xml"));
    QVERIFY(read_whole_file(scratch_path("report.xml")).find("<failure") != std::string::npos);
    driver.click(*driver.find<QListWidget>("Failures").viewport(), {20, 8});
    FOVEA_SAME(driver.canvas("B").picture().tensor, load_tensor(expected));
    QVERIFY(driver.session.comparison.contrast().value().difference.mismatches > 0);
  }
};

FOVEA_TEST(CompareTest)

}  // namespace fovea::test

#include "compare_test.moc"
