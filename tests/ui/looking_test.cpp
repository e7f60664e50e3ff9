#include <QListWidget>
#include <QMenu>
#include <QToolButton>
#include <cmath>
#include "tests/ui/driver.h"
#include "ui/files/recent_files.h"

namespace fovea::test {

class LookingTest : public QObject {
  Q_OBJECT

 private slots:
  // First, since opening anything ends the welcome.
  void the_first_start_offers_what_people_come_for() {
    Driver driver;
    driver.window.welcome();
    Driver::settle();
    QVERIFY(driver.shows("Explore attention") && driver.shows("Look at a file…"));
    driver.press("Find why two results differ");
    QVERIFY(driver.shows("Error map") && !driver.shows("Prompt: welcome"));
  }

  void only_a_photo_arrives_with_a_step() {
    Driver driver;
    driver.open(ramp({1, 8, 8, 3}));
    QVERIFY(driver.session.document.workspace().steps.empty());
    driver.open(source_path("resources/samples/coffee.png"));
    QCOMPARE(driver.step().op->name, "extract_glimpse");
  }

  void an_index_goes_to_a_slice_and_can_be_kept() {
    Driver driver;
    const Tensor values = ramp({5, 6, 7, 8, 9});
    driver.open(values);
    driver.type("Index", "[4, :, 3, :, 2]");
    const Plane& plane = driver.canvas("Output").plane();
    QCOMPARE(plane.flat_at(1, 5), flat_index(values.dims(), {4, 1, 3, 5, 2}));
    driver.type("Index", "[5]");
    QVERIFY2(driver.text("Index error").contains("axis 0"), qPrintable(driver.text("Index error")));
    driver.type("Index", "[0, :, 3]");
    driver.press("Keep as step");
    FOVEA_SAME(driver.output(), slice(values, {"0,:,3"}));
  }

  void tiles_sort_and_the_workspace_keeps_their_order() {
    Driver driver;
    driver.open(ramp({1, 16, 20, 20}));
    choose_in_view_menu(driver, "Tiles by mean");
    QCOMPARE(driver.canvas("Output").plane().tile_number(0, 0), 15);
    driver.choose("Save");
    driver.answer_dialog(scratch_path("sorted.fovea"));
    Driver again;
    again.open(scratch_path("sorted.fovea"));
    QCOMPARE(again.canvas("Output").plane().tile_number(0, 1), 14);
  }

  void tokens_become_their_grid_of_patches() {
    Driver driver;
    const Tensor tokens = stateless_random_normal({{1, 197, 64}});
    driver.open(tokens);
    choose_in_view_menu(driver, "Tokens as their grid of patches");
    FOVEA_SAME(driver.output(), tokens.view({1, 14, 14, 64}, 64));
  }

  void a_gradient_follows_its_forward_step_until_it_is_edited() {
    Driver driver;
    driver.open(stateless_random_normal({{1, 4, 4, 8}}));
    driver.choose("lrn");
    const NodeId forward = driver.session.document.current();
    driver.choose("lrn_grad");
    const NodeId gradient = driver.session.document.current();
    const auto set_alpha = [&](NodeId step, const char* value) {
      driver.session.document.select(step);
      Driver::settle();
      driver.type("alpha", value);
      return driver.session.document.workspace().step(gradient)->arguments.at("alpha");
    };
    QCOMPARE(set_alpha(forward, "3"), "3");
    QCOMPARE(set_alpha(gradient, "4"), "4");
    QCOMPARE(set_alpha(forward, "5"), "4");
  }

  void a_bad_resample_shape_marks_one_axis() {
    Driver driver;
    driver.open(ramp({4, 4, 16}));
    driver.choose("periodic_resample");
    driver.type("shape 1", "2");
    QVERIFY(driver.find("shape 1").property("invalid").toBool());
    QVERIFY(!driver.find("shape 0").property("invalid").toBool());
  }

  void one_search_reaches_ops_and_commands() {
    Driver driver;
    driver.open(ramp({3, 4}));
    const auto run = [&](const char* words) {
      driver.choose("Search ops");
      driver.type("Search commands", words);
      QTest::keyClick(&driver.find("Search commands"), Qt::Key_Return);
      Driver::settle();
    };
    run("log soft");
    QCOMPARE(driver.step().op->name, "log_softmax");
    run("undo");
    QVERIFY(driver.session.document.workspace().steps.empty());
  }

 private:
  static void choose_in_view_menu(Driver& driver, const QString& entry) {
    for (QToolButton* button : driver.window.findChildren<QToolButton*>()) {
      if (button->isVisible() && button->menu()) emit button->menu()->aboutToShow();
    }
    driver.choose(entry);
  }
};

FOVEA_TEST(LookingTest)

}  // namespace fovea::test

#include "looking_test.moc"
