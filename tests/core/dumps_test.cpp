#include "core/identify/dumps.h"
#include "core/identify/name_pairs.h"
#include "core/ops/glue/glue.h"
#include "core/ops/lrn/lrn.h"
#include "core/ops/random/random.h"
#include "core/ops/softmax/softmax.h"
#include "core/tensor/precision.h"
#include "core/tensor/values.h"
#include "tests/support/testing.h"

namespace fovea::test {

class DumpsTest : public QObject {
  Q_OBJECT

  // Eight layers, each rounded to `dtype`. The input of layer `faulty` is scaled.
  static Dump model_in(DType dtype, int faulty = -1, double scale = 1) {
    Tensor x = stateless_random_normal({.shape = {1, 6, 6, 6}, .dtype = DType::float64});
    Dump dump;
    for (int layer = 0; layer < 8; ++layer) {
      if (layer == faulty) x = normalize(x, {.divisor = 1 / scale});
      x = cast(cast(normalize(lrn(cast(x, dtype), {.alpha = 0.01}), {.divisor = 0.9, .mean = {0.1}}), dtype),
               DType::float64);
      const bool is_port = dtype != DType::float64;
      const Tensor kept = is_port ? cast(transpose(x, {{0, 3, 1, 2}}), DType::float32) : x;
      dump.entries.push_back({fmt::format(fmt::runtime(is_port ? "Model/Block_{}/out:0" : "block.{}"), layer),
                              [kept](const Context&) { return Tensor(kept); }});
      dump.references.emplace_back();
    }
    return dump;
  }
  static QString first_in(const Dump& port) {
    const DumpComparison comparison = compare_dumps(port, model_in(DType::float64));
    if (comparison.pairs.size() != 8) return "unpaired";
    return comparison.first_divergence() ? QString::fromStdString(comparison.first_divergence()->name)
                                         : "none";
  }

 private slots:
  void only_more_than_rounding_is_a_divergence() {
    for (const DType dtype : {DType::float32, DType::float16, DType::bfloat16})
      QCOMPARE(first_in(model_in(dtype)), "none");
    QCOMPARE(first_in(model_in(DType::float32, 5, 1.002)), "block.5");
    QCOMPARE(first_in(model_in(DType::float16, 3, 1.05)), "block.3");
    QCOMPARE(first_in(model_in(DType::float16, 0, 1e6)), "block.0");
  }

  void names_pair_despite_prefixes_but_never_across_layers() {
    QCOMPARE(pair_names({"module.layer1.0.conv1", "module.conv1", "module.fc", "extra"},
                        {"conv1", "layer1/0/Conv1", "fc", "other"}),
             (Dims{1, 0, 2, -1}));
    QCOMPARE(pair_names({"stem", "layer1.conv"}, {"stem", "layer2.conv"}), (Dims{0, -1}));
    QCOMPARE(pair_names({"a.1.0", "a.10"}, {"a_10", "a_1_0"}), (Dims{1, 0}));
  }

  void precision_is_told_by_the_values() {
    const Tensor x = stateless_random_normal({.shape = {50}});
    for (const DType dtype : {DType::float32, DType::float16, DType::bfloat16})
      QCOMPARE(precision_of(cast(cast(x, dtype), DType::float64)), dtype);
    QCOMPARE(precision_of(ramp({200})), DType::float32);
  }
};

FOVEA_TEST(DumpsTest)

}  // namespace fovea::test

#include "dumps_test.moc"
