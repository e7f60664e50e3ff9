#include <QSlider>
#include "core/op/run.h"
#include "core/ops/random/random.h"
#include "core/ops/registry.h"
#include "core/ops/softmax/softmax.h"
#include "tests/ui/driver.h"
#include "ui/storage/workspace_file.h"

namespace fovea::test {

class OverlaysTest : public QObject {
  Q_OBJECT

  // Three layers of two heads, on a class token and 4 by 6 patches.
  static Tensor weights() { return softmax(stateless_random_normal({.shape = {3, 1, 2, 25, 25}}), {-1}); }
  static Tensor black() { return Tensor::from({1, 40, 60, 3}, std::vector<std::uint8_t>(7200)); }

  static void open_together(Driver& driver, const Tensor& other) {
    save_tensor(black(), scratch_path("photo.npy"));
    save_tensor(other, scratch_path("other.npy"));
    driver.window.importer().open({scratch_path("photo.npy"), scratch_path("other.npy")});
    Driver::settle();
  }
  static QPointF at(Driver& driver, const char* canvas, double x, double y) {
    return driver.canvas(canvas).camera().to_screen({x, y});
  }
  static Tensor map_with(Arguments arguments) {
    arguments.insert({{"grid", "4,6"}, {"prefix", "1"}, {"heads", "mean"}});
    return run(make_call(op_named("attention_map"), {weights()}, arguments), {});
  }

 private slots:
  void pointing_previews_a_query_and_a_click_keeps_it() {
    Driver driver;
    open_together(driver, weights());
    FOVEA_SAME(driver.output(), map_with({}));
    const std::vector<double> map = values_of(driver.output());
    QVERIFY(driver.text("Weight left out")
                .startsWith(QString::number(100 - 100 * std::reduce(map.begin(), map.end()), 'f', 1) + "%"));
    driver.point(driver.canvas("Input"), at(driver, "Input", 25, 15));
    FOVEA_SAME(driver.canvas("Output").picture().tensor, map_with({{"query", "9"}}));
    FOVEA_SAME(driver.output(), map_with({}));
    driver.click(driver.canvas("Input"), at(driver, "Input", 25, 15));
    FOVEA_SAME(driver.output(), map_with({{"query", "9"}}));
    driver.press("Back to the class token");
    FOVEA_SAME(driver.output(), map_with({}));
  }

  void layers_heads_and_the_overlay_are_chosen_and_saved() {
    Driver driver;
    open_together(driver, weights());
    driver.find<QSlider>("Layer").setValue(1);
    driver.press("rollout");
    driver.press("All heads");
    FOVEA_SAME(driver.output(), map_with({{"layer", "1"}, {"rollout", "true"}, {"heads", "each"}}));
    QVERIFY(driver.canvas("Output").plane().has_several_tiles());
    driver.press("One head");
    driver.find<QSlider>("Axis 1").setValue(1);
    driver.find<QSlider>("Opacity").setValue(35);
    driver.press("Blocky");
    ui::write_workspace(driver.session.snapshot(), scratch_path("heads.fovea"), {});
    Driver opener;
    opener.open(scratch_path("heads.fovea"));
    QCOMPARE(opener.canvas("Output").plane().base(), 24);
    QCOMPARE(opener.pixel("Output", at(opener, "Output", 12, 33)),
             driver.pixel("Output", at(driver, "Output", 17, 37)));
  }

  void any_map_lies_over_an_image_and_its_peaks_become_glimpses() {
    Driver driver;
    std::vector<float> map(48);
    map[1 * 8 + 6] = 1;
    map[4 * 8 + 1] = 0.5;
    open_together(driver, Tensor::from({6, 8}, map));
    driver.press("Use as overlay");
    driver.press("Blocky");
    driver.find<QSlider>("Opacity").setValue(50);
    Driver::settle();
    const QRgb top = colour_table(ColourMap::viridis)[255];
    const auto green_at = [&](double x) {
      return qGreen(driver.pixel("Output", at(driver, "Output", x, 9.5)));
    };
    QVERIFY(std::abs(green_at(45.5) - qGreen(top) / 2) <= 1 && green_at(44.5) < 5);
    driver.press("Smooth");
    QVERIFY(green_at(44.5) > 20 && green_at(45.5) < green_at(48.5));
    driver.press("Glimpse at the peaks");
    const ui::GlimpseEditor& glimpses = driver.session.glimpses;
    QCOMPARE(glimpses.listed().size(), 2);
    QVERIFY(std::abs(glimpses.footprint(0).value().centre().x - 48.75) < 1 &&
            std::abs(glimpses.footprint(1).value().centre().y - 30) < 1);
  }

  void a_normalised_input_shows_in_the_photos_colours() {
    Driver driver;
    const Tensor photo = load_tensor(source_path("resources/samples/coffee.png"));
    const Tensor input =
        run(make_call(op_named("normalize"), {photo},
                      {{"divisor", "255"}, {"mean", "0.485,0.456,0.406"}, {"std", "0.229,0.224,0.225"}}),
            {});
    driver.open(run(make_call(op_named("transpose"), {input}, {{"axes", "0,3,1,2"}}), {}));
    driver.session.document.select(driver.session.document.workspace().tensors[0].id);
    Driver::settle();
    driver.canvas("Output").set_camera(ui::Camera{4, {0, 0}});
    Driver::settle();
    const auto level = [&](Index channel) {
      return static_cast<int>(photo.at({0, 20, 30, channel}).to_double());
    };
    QCOMPARE(driver.pixel("Output", at(driver, "Output", 30.5, 20.5)), qRgb(level(0), level(1), level(2)));
  }
};

FOVEA_TEST(OverlaysTest)

}  // namespace fovea::test

#include "overlays_test.moc"
