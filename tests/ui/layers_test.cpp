#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTableWidget>
#include "core/ops/glue/glue.h"
#include "core/ops/random/random.h"
#include "core/ops/resize/resize.h"
#include "core/ops/softmax/softmax.h"
#include "tests/ui/driver.h"
#include "ui/widgets/plot.h"

namespace fovea::test {

class LayersTest : public QObject {
  Q_OBJECT

  static void show_panel(Driver& driver, const char* id) {
    auto& tabs = driver.find<QTabWidget>("Panels");
    tabs.setCurrentWidget(tabs.findChild<QWidget*>(id));
    Driver::settle();
  }

 private slots:
  void a_faulty_layer_is_found_compared_and_identified() {
    const Tensor x = stateless_random_normal({.shape = {1, 5, 6, 7}});
    for (const std::string side : {"port", "reference"}) {
      std::filesystem::create_directory(scratch_path(side));
      const auto save = [&](const char* name, const Tensor& tensor) {
        save_tensor(side == "port" ? transpose(tensor, {{0, 2, 3, 1}}) : tensor,
                    scratch_path(side + "/" + name));
      };
      save("1-logits.npy", x);
      save("2-chances.npy", softmax(x, {side == "port" ? 3 : 1}));
      save("10-count.npy", ramp({1, 2, 3, 4}));
    }
    Driver driver;
    show_panel(driver, "layers");
    driver.type("Port", QString::fromStdString(scratch_path("port")));
    driver.type("Reference dump", QString::fromStdString(scratch_path("reference")));
    QVERIFY2(driver.text("Conclusion").startsWith("The first divergence is at 2-chances"),
             qPrintable(driver.text("Conclusion")));
    auto& plot = dynamic_cast<ui::Plot&>(driver.find("Error by layer"));
    driver.click(plot, plot.to_screen({0, 1}));
    QCOMPARE(driver.session.comparison.contrast().value().difference.mismatches, 0);
    auto& table = driver.find<QTableWidget>("Layers");
    driver.click(*table.viewport(), table.visualItemRect(table.item(1, 0)).center());
    QCOMPARE(driver.session.comparison.contrast().value().difference.mismatches, x.size());
    driver.press("Identify this layer");
    QCOMPARE(driver.text("Answer"), "softmax along axis 2.");
  }

  void a_pipeline_opens_as_steps_with_its_own_librarys_code() {
    Driver driver;
    const Tensor photo = load_tensor(source_path("resources/samples/coffee.png"));
    const Tensor observed = normalize(
        resize(photo, {.size = {50, 70}, .convention = ResizeConvention::opencv}), {.divisor = 255});
    driver.open(photo, "photo.npy");
    driver.open(observed, "seen.npy");
    show_panel(driver, "identify");
    driver.press("Identify");
    driver.press("Open as steps");
    FOVEA_SAME(driver.output(), observed);
    show_panel(driver, "code");
    QVERIFY(driver.text("Code").contains("cv2.resize") &&
            driver.text("Code").contains("No other library gives exactly"));
  }
};

FOVEA_TEST(LayersTest)

}  // namespace fovea::test

#include "layers_test.moc"
