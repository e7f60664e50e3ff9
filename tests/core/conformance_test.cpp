#include "core/io/streams.h"
#include "core/io/tensor_file.h"
#include "core/io/tensor_writer.h"
#include "core/simd/instruction_set.h"
#include "core/suites/suite.h"
#include "tests/support/testing.h"

namespace fovea::test {

class ConformanceTest : public QObject {
  Q_OBJECT

  static std::string write_suite(const std::string& cases) {
    save_tensor(Tensor::from<float>({2}, {3, 4}), scratch_path("t.npy"));
    save_tensor(Tensor::from<float>({}, {12.5}), scratch_path("right.npy"));
    save_tensor(Tensor::from<float>({}, {12.6}), scratch_path("wrong.npy"));
    write_file(scratch_path("suite.json"), R"({"fovea_suite": 1, "cases": [)" + cases + "]}");
    return scratch_path("suite.json");
  }

 private slots:
  void recorded_suites_pass_data() {
    QTest::addColumn<QString>("path");
    for (const QFileInfo& suite : QDir(source_path("tests/conformance")).entryInfoList({"*.json"})) {
      QTest::newRow(qPrintable(suite.baseName())) << suite.filePath();
    }
  }

  void recorded_suites_pass() {
    QFETCH(QString, path);
    const std::vector<SuiteCase> cases = read_suite(path.toStdString());
    Lines failures;
    OpenFiles files;
    const auto run_on = [&](const Backend& backend) {
      for (const int threads : {1, 2, 7}) {
        Context context{.backend = &backend, .threads = threads};
        context.open_files = &files;
        for (const SuiteCase& test : cases) {
          const std::string fault = judge(test, context);
          if (!fault.empty())
            failures.push_back(fmt::format("{} on {}, {}: {}", test.name, backend.name(),
                                           backend.description(context), fault));
        }
      }
    };
    run_on(reference_backend());
    simd::on_every_instruction_set([&] { run_on(cpu_backend()); });
    QVERIFY2(failures.empty(), join(failures, "\n").c_str());
  }

  void planted_errors_fail() {
    const auto cases = read_suite(write_suite(R"(
        {"name": "right", "op": "l2_loss", "inputs": {"t": "t.npy"}, "expect": "right.npy"},
        {"name": "value", "op": "l2_loss", "inputs": {"t": "t.npy"}, "expect": "wrong.npy", "atol": 0.05},
        {"name": "shape", "op": "l2_loss", "inputs": {"t": "t.npy"}, "expect": "t.npy"},
        {"name": "accepted", "op": "l2_loss", "inputs": {"t": "t.npy"}, "refuse": "t"},
        {"name": "other word", "op": "softmax", "inputs": {"logits": "t.npy"}, "refuse": "axi"},
        {"name": "inferred", "op": "softmax", "shapes": {"logits": "*"}, "expect_shape": "*"})"));
    for (const SuiteCase& test : cases)
      QVERIFY2(judge(test).empty() == (test.name == "right"), test.name.c_str());
  }

  void unsound_suites_are_refused() {
    FOVEA_REFUSES(read_suite(write_suite("")), "no cases");
    FOVEA_REFUSES(read_suite(write_suite("{")), "parse error");
    FOVEA_REFUSES(read_suite(write_suite(R"({"name": "a", "op": "l2_loss", "inputs": {"t": "t.npy"}})")),
                  "exactly one");
    FOVEA_REFUSES(read_suite(write_suite(R"({"name": "a", "op": "l2_loss", "expected": "right.npy"})")),
                  "'expected' is unknown");
    FOVEA_REFUSES(read_suite(write_suite(
                      R"({"name": "a", "op": "l2_loss", "inputs": {"t": "gone.npy"}, "refuse": "gone"})")),
                  "gone.npy");
    FOVEA_REFUSES(
        read_suite(write_suite(R"({"name": "a", "op": "softmax", "params": {"axes": 1}, "refuse": "axes"})")),
        "'axes' is unknown");
  }
};

FOVEA_TEST(ConformanceTest)

}  // namespace fovea::test

#include "conformance_test.moc"
