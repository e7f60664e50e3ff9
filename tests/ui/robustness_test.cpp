#include "core/io/streams.h"
#include "core/io/tensor_writer.h"
#include "core/offers/moves.h"
#include "core/tensor/mapped_file.h"
#include "core/tensor/statistics.h"
#include "tests/ui/random_edits.h"

namespace fovea::test {

class RobustnessTest : public QObject {
  Q_OBJECT

  // As numpy.save does: the same file, truncated and written again.
  static void rewrite_in_place(const std::string& path, const std::string& bytes) {
    QFile file(QString::fromStdString(path));
    QVERIFY(file.open(QIODevice::WriteOnly | QIODevice::Truncate));
    QCOMPARE(file.write(bytes.data(), std::ssize(bytes)), std::ssize(bytes));
  }

  static std::string npy_of(const Tensor& tensor) {
    save_tensor(tensor, scratch_path("bytes.npy"));
    return read_whole_file(scratch_path("bytes.npy"));
  }

 private slots:
  void ten_thousand_quick_edits_end_on_the_right_result() {
    Driver driver;
    driver.choose("Open samples");
    std::mt19937 random(5);
    for (int round = 0; round < 10; ++round) {
      for (int i = 0; i < 1000; ++i) edit_at_random(driver, random);
      Driver::settle();
      Engine().evaluate(
          driver.session.document.workspace(), {}, {}, [&](NodeId step, const StepResult& want) {
            QVERIFY(driver.session.results.is_fresh(step));
            QCOMPARE(driver.session.results.of(step)->error.has_value(), want.error.has_value());
            if (want.output) FOVEA_SAME(driver.session.results.tensor_of(step), want.output);
          });
      if (driver.output().size() > 0 && !driver.step().op->offer<MovesOffer>())
        QVERIFY(driver.canvas("Output").picture().tensor == driver.output());
    }
  }

  void a_truncated_mapping_reads_as_zeros_and_is_never_trusted() {
    const std::string path = scratch_path("mapped.npy");
    const Tensor values = stateless_random_uniform({.shape = {1 << 20}});
    save_tensor(values, path);
    const Tensor mapped = load_tensor(path, {.least_mapped_bytes = 1});
    FOVEA_SAME(mapped, values);
    // Replacing the file leaves the mapped one as it was.
    save_tensor(ramp({3}), path);
    FOVEA_SAME(softsign(mapped), softsign(values));

    save_tensor(values, path);
    const Tensor doomed = load_tensor(path, {.least_mapped_bytes = 1});
    std::filesystem::resize_file(path, 1000);
    QCOMPARE(statistics_of(doomed).lo, 0);
    FOVEA_REFUSES(softsign(doomed), "features: its file has been rewritten");
    FOVEA_REFUSES(save_tensor(doomed, scratch_path("copy.npy")), "rewritten");
    QVERIFY(!exists(std::filesystem::path(scratch_path("copy.npy"))));
  }

  void a_changed_file_reloads_and_keeps_the_steps_and_the_view() {
    Driver driver;
    driver.open(ramp({4, 5}), "live.npy");
    driver.choose("softmax");
    driver.type("axis", "0");
    driver.canvas("Output").zoom_to(20);
    const Tensor next = stateless_random_normal({.shape = {4, 5}});
    const std::string bytes = npy_of(next);
    rewrite_in_place(scratch_path("live.npy"), bytes.substr(0, 150));
    QTRY_VERIFY_WITH_TIMEOUT(driver.shows("Message"), 60000);
    FOVEA_SAME(driver.output(), softmax(ramp({4, 5}), {.axis = 0}));
    rewrite_in_place(scratch_path("live.npy"), bytes);
    QTRY_COMPARE_WITH_TIMEOUT(differences(driver.output(), softmax(next, {.axis = 0})), "", 60000);
    QCOMPARE(driver.canvas("Output").camera().scale, 20);
    // Undo takes back the user's edit, not the file's.
    driver.key(Qt::Key_Z, Qt::ControlModifier);
    FOVEA_SAME(driver.output(), softmax(next));
  }

  void a_large_file_can_be_truncated_while_it_is_shown() {
    Driver driver;
    driver.open(stateless_random_uniform({.shape = {70, 1000, 1000}}), "large.npy");
    std::filesystem::resize_file(scratch_path("large.npy"), 200);
    driver.type("Position on axis 0", "69");
    QTRY_VERIFY_WITH_TIMEOUT(driver.output().size() == 0, 60000);
    rewrite_in_place(scratch_path("large.npy"), npy_of(ramp({2, 2})));
    QTRY_COMPARE_WITH_TIMEOUT(differences(driver.output(), ramp({2, 2})), "", 60000);
  }
};

FOVEA_TEST(RobustnessTest)

}  // namespace fovea::test

#include "robustness_test.moc"
