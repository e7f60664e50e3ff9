#include <QMenu>
#include <QToolButton>
#include "core/ops/random/random.h"
#include "tests/ui/driver.h"
#include "ui/storage/workspace_file.h"

namespace fovea::test {

class GeneratorViewsTest : public QObject {
  Q_OBJECT

 private slots:
  void the_form_follows_the_generator() {
    Driver driver;
    driver.choose("stateless_random_normal");
    driver.type("seed 0", "42");
    driver.pick_option("generator", "torch_cuda");
    QVERIFY(!driver.shows("seed 1"));
    QMenu& cards = *driver.find<QToolButton>("card_threads by name").menu();
    emit cards.aboutToShow();
    cards.actions().first()->trigger();
    Driver::settle();
    QCOMPARE(driver.text("card_threads"), "40960");
    driver.pick_option("generator", "numpy");
    driver.press("Seed +1");
    FOVEA_SAME(driver.output(),
               stateless_random_normal({.shape = {128, 128}, .seed = {43}, .generator = Generator::numpy}));
    driver.type("seed 0", "0");
    QVERIFY(!driver.shows("Seed -1") && !driver.shows("card_threads"));
    driver.pick_option("generator", "tf");
    QVERIFY(driver.shows("seed 1"));
  }

  void a_tile_of_the_sheet_is_that_frameworks_draw_and_the_view_is_saved() {
    Driver driver;
    driver.choose("stateless_random_uniform");
    driver.type("shape", "9,11");
    driver.press("Every framework");
    const Tensor as_jax = stateless_random_uniform({.shape = {9, 11}, .generator = Generator::jax});
    FOVEA_SAME(driver.canvas("Output").picture().tensor.view({9, 11}, 5 * 99), as_jax);
    driver.click(driver.canvas("Output"), driver.place_of("Output", {5, 4, 4}));
    FOVEA_SAME(driver.output(), as_jax);
    driver.press("What changes?");
    const Tensor changes = driver.canvas("Output").picture().tensor;
    // More rows leave all as it was, and a longer row only the first.
    QCOMPARE(changes.at({0, 8, 10}).to_double() + changes.at({1, 0, 10}).to_double(), 0);
    QCOMPARE(changes.at({1, 1, 0}).to_double(), 1);
    ui::write_workspace(driver.session.snapshot(), scratch_path("changes.fovea"), {});
    Driver opener;
    opener.open(scratch_path("changes.fovea"));
    FOVEA_SAME(opener.canvas("Output").picture().tensor, changes);
  }
};

FOVEA_TEST(GeneratorViewsTest)

}  // namespace fovea::test

#include "generators_test.moc"
