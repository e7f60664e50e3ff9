#include "core/ops/boxes/boxes.h"
#include <QClipboard>
#include <QSlider>
#include "core/engine/new_step.h"
#include "core/ops/grids/grids.h"
#include "core/ops/registry.h"
#include "tests/ui/driver.h"
#include "ui/storage/workspace_file.h"

namespace fovea::test {

class BoxesTest : public QObject {
  Q_OBJECT

  static Tensor image() { return ramp({1, 40, 60, 1}); }

  // The image, opened together with its places.
  struct OnImage : Driver {
    explicit OnImage(const Tensor& places) {
      save_tensor(image(), scratch_path("image.npy"));
      save_tensor(places, scratch_path("places.npy"));
      window.importer().open({scratch_path("image.npy"), scratch_path("places.npy")});
      settle();
    }
    QPointF at(double x, double y) { return canvas("Input").camera().to_screen({x, y}); }
    void pull(QPointF from, QPointF to) { drag(canvas("Input"), at(from.x(), from.y()), at(to.x(), to.y())); }
    // The largest distance of a footprint's corners from these, in pixels.
    double miss(Index glimpse, const QPolygonF& corners) const {
      double largest = 0;
      const Footprint footprint = session.glimpses.footprint(glimpse).value();
      for (int i = 0; const Point corner : footprint.corners)
        largest = std::max(largest, QLineF({corner.x, corner.y}, corners[i++]).length());
      return largest;
    }
    double miss(Index glimpse, const QRectF& box) const { return miss(glimpse, QPolygonF(box)); }
  };

  static Tensor two_boxes() { return Tensor::from<float>({2, 4}, {5, 4, 25, 20, 30, 22, 56, 38}); }

 private slots:
  void boxes_are_moved_resized_drawn_and_undone() {
    OnImage driver(two_boxes());
    driver.press("xyxy pixels");
    driver.press("aligned");
    driver.press("Show what moves");
    driver.pull({15, 12}, {18, 10});
    QVERIFY(driver.miss(0, QRectF(8, 2, 20, 16)) < 0.3);
    driver.pull({28, 18}, {32, 16});
    QVERIFY(driver.miss(0, QRectF(8, 2, 24, 14)) < 0.4);
    driver.pull({3, 25}, {20, 36});
    QVERIFY(driver.miss(2, QRectF(3, 25, 17, 11)) < 0.3);
    driver.type("x2 of the selected place", "22.5");
    QCOMPARE(driver.session.glimpses.place(2)[2], 22.5F);
    const Dims dims = driver.output().dims();
    FOVEA_SAME(driver.output(), roi_align(image(), driver.session.glimpses.places(),
                                          {.size = {dims[1], dims[2]}, .aligned = true}));
    for (int i = 0; i < 4; ++i) driver.key(Qt::Key_Z, Qt::ControlModifier);
    FOVEA_SAME(driver.session.glimpses.places(), two_boxes());
  }

  void a_format_is_chosen_by_a_click_and_either_converts_or_rereads() {
    OnImage driver(Tensor::from<float>({1, 4}, {0.3F, 0.4F, 0.5F, 0.6F}));
    QVERIFY(driver.shows("Box formats") && driver.shows("xyxy fraction") && !driver.shows("xyxy pixels"));
    driver.press("cxcywh fraction");
    QVERIFY(!driver.shows("Box formats"));
    driver.press("aligned");
    QVERIFY(driver.miss(0, QRectF(3, 4, 30, 24)) < 1e-3);
    driver.pick_option("box_format", "xywh");
    QVERIFY(driver.miss(0, QRectF(18, 16, 30, 24)) < 1e-3);
    driver.press("Keep windows in place");
    driver.pick_option("box_format", "yxyx");
    driver.pick_option("box_units", "pixels");
    QVERIFY(driver.miss(0, QRectF(18, 16, 30, 24)) < 1e-3);
    QVERIFY(std::abs(driver.session.glimpses.place(0)[3] - 48) < 1e-3);
  }

  void labels_and_scores_come_from_a_table_and_survive_edits_and_saving() {
    Driver driver;
    save_tensor(image(), scratch_path("image.npy"));
    write_file(
        scratch_path("found.csv"),
        "Label;Score;YMin;XMin;YMax;XMax\ncat;0.9;4;5;20;25\n<i>dog;0.6;22;30;38;56\nmouse;0.7;1;1;9;9\n");
    driver.window.importer().open({scratch_path("image.npy"), scratch_path("found.csv")});
    Driver::settle();
    QCOMPARE(driver.session.glimpses.name_of(1), "<i>dog 0.60");
    driver.find<QSlider>("Least score").setValue(65);
    Driver::settle();
    QCOMPARE(driver.text("Boxes shown"), "2 of 3 with a score of 0.65 or more");
    QCOMPARE(driver.canvas("Output").plane().dims()[0], 2);
    driver.session.glimpses.remove(0);
    Driver::settle();
    ui::write_workspace(driver.session.snapshot(), scratch_path("found.fovea"), {});
    Driver opener;
    opener.open(scratch_path("found.fovea"));
    QCOMPARE(opener.session.glimpses.name_of(1), "mouse 0.70");
    QCOMPARE(opener.text("Boxes shown"), "1 of 2 with a score of 0.65 or more");
    FOVEA_SAME(opener.output(), driver.output());
  }

  void a_models_printed_boxes_are_pasted() {
    Driver driver;
    driver.open(image(), "image.npy");
    QGuiApplication::clipboard()->setText(
        "Here you are:\n```json\n[{\"box_2d\": [100, 250, 900, 750], \"label\": \"cat\"}]\n```");
    driver.choose("Paste");
    QCOMPARE(driver.session.glimpses.name_of(0), "cat");
    QCOMPARE(driver.step().arguments.at("box_format"), "yxyx");
    QCOMPARE(driver.step().arguments.at("box_units"), "thousandths");
  }

  void boxes_that_name_their_images_stay_with_them() {
    Driver driver;
    save_tensor(ramp({2, 40, 60, 1}), scratch_path("two.npy"));
    save_tensor(Tensor::from<float>({3, 5}, {1, 5, 4, 25, 20, 0, 30, 22, 56, 38, 1, 1, 1, 50, 30}),
                scratch_path("rois.npy"));
    driver.window.importer().open({scratch_path("two.npy"), scratch_path("rois.npy")});
    Driver::settle();
    QCOMPARE(driver.session.glimpses.shown_of(1), (Dims{0, 2}));
    driver.session.glimpses.remove(0);
    Driver::settle();
    QCOMPARE(driver.session.glimpses.shown_of(1), (Dims{1}));
    QCOMPARE(driver.output().dims()[0], 2);
  }

  void a_zoomed_box_shows_its_samples_and_what_aligned_moves() {
    OnImage driver(two_boxes());
    driver.press("xyxy pixels");
    driver.type("size h", "2");
    driver.type("size w", "2");
    driver.type("sampling_ratio", "1");
    driver.canvas("Input").set_camera(ui::Camera{16, {60, 40}});
    Driver::settle();
    const auto has_dot = [&](double x, double y) {
      return driver.pixel("Input", driver.at(x, y)) == qRgb(255, 255, 255);
    };
    QVERIFY(has_dot(10.5, 8.5) && !has_dot(10, 8));
    driver.press("aligned");
    QVERIFY(driver.text("Arrows").contains("up to 0.71 pixels"));
    driver.press("Show what moves");
    QVERIFY(has_dot(10, 8) && !has_dot(10.5, 8.5));
  }

  void each_handle_of_a_theta_changes_its_numbers() {
    OnImage driver(Tensor::from<float>({1, 2, 3}, {0.5, 0, 0, 0, 0.5, 0}));
    const auto undo = [&] { driver.key(Qt::Key_Z, Qt::ControlModifier); };
    driver.pull({30, 20}, {36, 16});
    QVERIFY(driver.miss(0, QRectF(21, 6, 30, 20)) < 0.3);
    QVERIFY(std::abs(driver.text("tx of the selected place").toDouble() - 0.2) < 0.01);
    undo();
    driver.pull({45, 30}, {50, 36});
    QVERIFY(driver.miss(0, QRectF(15, 10, 35, 26)) < 0.3);
    undo();
    driver.pull({30, 10}, {36, 10});
    QVERIFY(driver.miss(0, QPolygonF{{21, 10}, {51, 10}, {45, 30}, {15, 30}}) < 0.3);
    undo();
    driver.drag(driver.canvas("Input"), driver.at(30, 10) - QPointF(0, 18), driver.at(50, 20));
    QVERIFY(driver.miss(0, QPolygonF{{40, 5}, {40, 35}, {20, 35}, {20, 5}}) < 0.5);
    undo();
    driver.type("b of the selected place", "0.25");
    const Dims dims = driver.output().dims();
    FOVEA_SAME(driver.output(),
               spatial_transformer(image(), Tensor::from<float>({1, 2, 3}, {0.5, 0.25, 0, 0, 0.5, 0}),
                                   {.size = {dims[1], dims[2]}}));
  }

  void thetas_in_time_are_a_path() {
    OnImage driver(Tensor::from<float>({2, 2, 3}, {0.5, 0, -0.5, 0, 0.5, -0.5, 0.5, 0, 0.5, 0, 0.5, 0.5}));
    driver.press("Path");
    driver.press("Visits");
    const Tensor visits = driver.canvas("Output").picture().tensor.view({40, 60});
    QCOMPARE(visits.at({5, 5}).to_double() + visits.at({35, 55}).to_double(), 2);
    QCOMPARE(visits.at({5, 55}).to_double(), 0);
  }

  void a_grid_marks_its_padding_and_its_gradient_shows_as_arrows() {
    OnImage driver(Tensor::from<float>({1, 2, 2, 2}, {-0.5, -0.5, 0.5, -0.5, -0.5, 0.5, 1.1F, 0.5}));
    QCOMPARE(driver.step().op->name, "grid_sample");
    const auto shows = [&](QPointF at, const auto& is_wanted) {
      const QImage near =
          driver.canvas("Input").grab(QRect(at.toPoint() - QPoint(8, 8), QSize(17, 17))).toImage();
      for (int i = 0; i < near.width() * near.height(); ++i) {
        if (is_wanted(near.pixel(i % near.width(), i / near.width()))) return true;
      }
      return false;
    };
    const auto is_red = [](QRgb colour) { return qRed(colour) > 180 && qGreen(colour) < 110; };
    QVERIFY(shows(driver.at(63, 30), is_red) && !shows(driver.at(15, 10), is_red));
    const Step forward = driver.step();
    Step gradient = new_step(driver.session.document.workspace(), op_named("grid_sample_grad"),
                             driver.session.document.workspace().tensors[0].id);
    gradient.inputs[1] = forward.inputs[1];
    gradient.arguments["wrt"] = "grid";
    gradient.inputs[gradient.op->input_named("grad")] = GradientPattern{PatternKind::ones};
    driver.session.document.add_step(gradient);
    Driver::settle();
    QVERIFY(driver.text("Arrows").startsWith("arrows:"));
    // The ramp rises downward.
    const auto is_yellow = [](QRgb colour) { return qRed(colour) > qBlue(colour) && qGreen(colour) > 100; };
    QVERIFY(shows(driver.at(15, 10) + QPointF(0, 16), is_yellow) &&
            !shows(driver.at(15, 10) - QPointF(0, 16), is_yellow));
  }
};

FOVEA_TEST(BoxesTest)

}  // namespace fovea::test

#include "boxes_test.moc"
