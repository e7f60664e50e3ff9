#include <QTableView>

#include <cmath>
#include "core/ops/registry.h"
#include "tests/ui/driver.h"
#include "ui/widgets/plot.h"

namespace fovea::test {

// The view of each family of ops, and the panels below.
class ViewsTest : public QObject {
  Q_OBJECT

  static const ui::PlotData& plot(Driver& driver, const QString& name) {
    return dynamic_cast<ui::Plot&>(driver.find(name)).data();
  }

 private slots:
  void every_op_can_be_added_and_picked_on_both_sides() {
    for (const bool on_photo : {false, true}) {
      Driver driver;
      if (on_photo) driver.choose("Open samples");
      const NodeId start = driver.session.document.current();
      for (const Op& op : all_ops()) {
        driver.session.document.select(start);
        driver.choose(QString::fromStdString(op.name));
        QVERIFY2(driver.output() && driver.text("Explanation").startsWith("output["), op.name.c_str());
        for (int tab = 5; tab >= 1; --tab) driver.key(Qt::Key_0 + tab, Qt::ControlModifier);
        if (!driver.shows("Input")) continue;
        const Plane& plane = driver.canvas("Input").plane();
        Dims index = plane.arrangement().position;
        for (const AxisRole role : {AxisRole::rows, AxisRole::columns}) {
          const int axis = plane.arrangement().axis_with(role);
          if (axis >= 0) index[axis] = plane.dims()[axis] / 2;
        }
        driver.point(driver.canvas("Input"), {1, 1});
        driver.point(driver.canvas("Input"), driver.place_of("Input", index));
        QVERIFY2(driver.text("Explanation").contains("feeds"), op.name.c_str());
      }
    }
  }

  void a_resample_shows_what_it_loses_and_what_would_work() {
    Driver driver;
    driver.choose("periodic_resample");
    driver.press("Use shape 6,-1");
    QCOMPARE(driver.text("Resulting shape"), "→ float32 6×2");
    QCOMPARE(driver.text("dropped"), "0");
    driver.type("shape 0", "4");
    QCOMPARE(driver.text("dropped") + driver.text("repeated") + driver.text("spilled"), "224");
    QCOMPARE(driver.canvas("Input").picture().marks.at({2, 3}).to_double(),
             static_cast<double>(Mark::dropped));
    driver.click(driver.canvas("Output"), driver.place_of("Output", {1, 2}));
    QVERIFY(driver.text("Explanation").contains("spills"));
    driver.point(driver.canvas("Input"), driver.place_of("Input", {1, 1}));
    QCOMPARE(driver.session.picker.insight().related.at(ui::kOutput).size(), 2);
    driver.type("shape 0", "2");
    QVERIFY(driver.text("shape error").contains("nearest that work are [3,-1]"));
    driver.press("Free axis 0");
    QCOMPARE(driver.output().dims(), (Dims{1, 12}));
    driver.type("values shape", "2,2,4");
    QCOMPARE(driver.output().dims(), (Dims{4, 4, 1}));
    driver.pick_option("values", "checkerboard");
    driver.press("Values");
    QCOMPARE(driver.canvas("Input").picture().tensor.at({0, 0, 3}).text(), "1");
  }

  void a_round_trip_shows_the_wrong_orders() {
    Driver driver;
    driver.open(source_path("resources/samples/coffee.png"));
    driver.click(*driver.find<QListView>("Tensors").viewport(), {40, 20});
    const Tensor photo = driver.output();
    driver.choose("space_to_depth");
    QVERIFY(driver.text("Back through dcr").contains("same"));
    QVERIFY(driver.text("Back through crd").contains("off") &&
            driver.text("Back through periodic").contains("off"));
    driver.press("Back through dcr");
    FOVEA_SAME(driver.output(), photo);
    driver.type("block_size", "3");
    QVERIFY(driver.text("block_size error").contains("1, 2 or 4 would work"));
  }

  void seeds_can_be_typed_stepped_rolled_and_picked() {
    Driver driver;
    driver.choose("stateless_random_normal");
    driver.type("seed 0", "9223372036854775806");
    driver.key(Qt::Key_Up);
    driver.key(Qt::Key_Up);
    driver.press("Seed -2");
    FOVEA_SAME(driver.output(), stateless_random_normal({.shape = {128, 128}, .seed = {kMaxIndex, -2}}));
    const ui::PlotData& data = plot(driver, "Distribution");
    QVERIFY(std::abs(std::accumulate(data.series[0].values.begin(), data.series[0].values.end(), 0.0) *
                         data.series[0].step -
                     1) < 1e-3);
    QCOMPARE(std::ranges::max(data.series[1].values), 1 / std::sqrt(2 * M_PI));
    QVERIFY(driver.text("Moments").contains("1.00000"));
    driver.press("Roll seed");
    QVERIFY(driver.text("seed 0") != "9223372036854775807");
  }

  void logits_are_dragged_and_typed() {
    Driver driver;
    driver.choose("stateless_multinomial");
    driver.type("Logit values", "0, -inf, 1");
    driver.type("num_samples", "20000");
    const ui::PlotData& shares = plot(driver, "Class shares");
    QCOMPARE(shares.series[0].values[0], 1 / (1 + M_E));
    QCOMPARE(shares.series[1].values[1], 0);
    QVERIFY(std::abs(shares.series[1].values[2] - shares.series[0].values[2]) < 0.01);
    auto& bars = dynamic_cast<ui::Plot&>(driver.find("Logit bars"));
    driver.drag(bars, bars.to_screen({2, 0.9}), bars.to_screen({2, 0.2}));
    QVERIFY(std::abs(bars.data().series[0].values[2] - 0.2) < 0.03);
    driver.key(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(driver.text("Logit values"), "0, -inf, 1");
    driver.type("Logit values", "0, nan, 1");
    QVERIFY(driver.text("Logit error").contains("NaN"));
  }

  void rows_windows_and_curves_are_plotted() {
    Driver driver;
    driver.choose("lrn");
    driver.type("depth_radius", "2");
    driver.click(driver.canvas("Output"), driver.place_of("Output", {0, 1, 2, 7}));
    QCOMPARE(plot(driver, "Input plot").band.value(), std::pair(4.5, 9.5));
    QCOMPARE(plot(driver, "Output plot").marker.value(),
             QPointF(7, driver.output().at({0, 1, 2, 7}).to_double()));
    driver.press("torch");
    QCOMPARE(driver.text("size"), "5");
    QVERIFY(!driver.shows("depth_radius"));

    driver.choose("lrn_grad");
    driver.pick_option("input_grads", "impulse");
    const Tensor x = make_pattern(op_named("lrn").trial_data);
    FOVEA_SAME(driver.output(),
               lrn_grad(make_pattern({PatternKind::impulse, x.dims()}), x, {},
                        {.convention = LrnConvention::torch, .size = 5, .layout = Layout::nhwc}));
    driver.choose("softsign");
    const QPointF point = plot(driver, "Curve").marker.value();
    QCOMPARE(point.y(), point.x() / (1 + std::abs(point.x())));
  }

  void shapes_are_inferred_as_they_are_typed() {
    Driver driver;
    driver.choose("Open samples");
    driver.key(Qt::Key_5, Qt::ControlModifier);
    QCOMPARE(driver.text("Inferred shape"), "→ [4,64,64,3]");
    driver.type("Infer with input", "*");
    driver.type("Infer with size", "?,8");
    QCOMPARE(driver.text("Inferred shape"), "→ [4,?,8,?]");
    driver.type("Infer with input", "8,?,?,3");
    QVERIFY(driver.text("Shape conflict").startsWith("offsets:"));
    driver.pick_option("Op to infer", "l2_loss");
    QCOMPARE(driver.text("Inferred shape"), "→ []");
  }

  void an_element_is_followed_back_and_a_run_of_steps_copies_as_one() {
    Driver driver;
    driver.open(ramp({3, 4}), "start.npy");
    driver.choose("periodic_resample");
    const Dims at = {5, 0};
    const Scalar moved = driver.output().at(at);
    driver.choose("softsign");
    const NodeId last = driver.step().id;
    driver.click(driver.canvas("Output"), driver.place_of("Output", at));
    driver.press("Follow back");
    QCOMPARE(driver.step().op->name, "periodic_resample");
    QVERIFY(driver.text("Explanation").startsWith("output[5, 0] = " + QString::fromStdString(moved.text())));
    driver.key(Qt::Key_Backspace, Qt::AltModifier);
    QVERIFY(driver.text("Explanation").startsWith("start.npy[") &&
            driver.text("Explanation").endsWith("= " + QString::fromStdString(moved.text())));
    QVERIFY(!driver.shows("Follow back"));
    driver.session.document.select(last);
    driver.choose("Code");
    QVERIFY(driver.text("Code").count("fovea run") == 1 && driver.text("Code").contains("then softsign"));
  }

  void code_values_and_histogram_follow_the_step() {
    Driver driver;
    driver.open(Tensor::from<float>({2, 3}, {0, 0.1F, NAN, 3, 3, 3}));
    driver.choose("softmax");
    driver.choose("Code");
    QVERIFY(driver.text("Code").startsWith("fovea run softmax --logits=" +
                                           QString::fromStdString(scratch_path("tensor.npy"))));
    driver.press("PyTorch");
    QVERIFY(driver.text("Code").contains("F.softmax(logits, dim=-1)"));
    driver.choose("Histogram");
    QVERIFY(driver.text("Input statistics").contains("max 3") &&
            driver.text("Output statistics").contains("3 NaN"));
    driver.choose("Values");
    auto& table = driver.find<QTableView>("Values");
    QCOMPARE(table.model()->index(1, 0).data(), "0.33333334");
    driver.click(*table.viewport(), table.visualRect(table.model()->index(0, 2)).center());
    QCOMPARE(driver.text("Readout"), "[0, 2] = nan");
  }
};

FOVEA_TEST(ViewsTest)

}  // namespace fovea::test

#include "views_test.moc"
