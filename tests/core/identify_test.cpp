#include "core/identify/identify.h"

#include "core/io/tensor_file.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/suites/suite.h"
#include "core/tensor/values.h"
#include "tests/support/testing.h"

namespace fovea::test {
namespace {

Tensor computed(const std::string& op, const std::vector<Tensor>& inputs, const Arguments& arguments = {}) {
  return run(make_call(op_named(op), inputs, arguments));
}

// With seeds beyond those that Identify searches.
Tensor noise(const std::string& shape, int seed) {
  return computed("stateless_random_normal", {}, {{"shape", shape}, {"seed", fmt::format("5000,{}", seed)}});
}

QString first_of(const Lines& lines) { return lines.empty() ? "nothing" : QString::fromStdString(lines[0]); }

QString best_of(const Verdict& verdict) {
  return verdict.matches.empty() ? "nothing" : QString::fromStdString(verdict.matches[0].summary);
}

}  // namespace

class IdentifyTest : public QObject {
  Q_OBJECT

 private slots:
  void names_what_the_frameworks_ran_data() {
    QTest::addColumn<QString>("op");
    for (const char* op : {"depth_to_space", "space_to_depth", "periodic_resample", "extract_glimpse", "lrn",
                           "softmax", "log_softmax", "softsign", "l2_loss"})
      QTest::newRow(op) << op;
  }
  void names_what_the_frameworks_ran() {
    const QFETCH(QString, op);
    int named = 0;
    for (const char* suite : {"porting", "nn", "glimpse", "resample"}) {
      for (const SuiteCase& test : read_suite(source_path(fmt::format("tests/conformance/{}.json", suite)))) {
        if (test.op->name != op.toStdString() || test.expect.empty()) continue;
        const Call call = call_of(test);
        Mystery mystery{load_tensor(test.expect), call.inputs[0]};
        // These say nothing of their cause: a handful of values, the input itself, and nothing but fill.
        const bool copied = shortfall(mystery.observed, mystery.input, {}).empty();
        if (mystery.input.size() < 8 || mystery.observed.size() == 0 || copied ||
            test.name.ends_with("far-away"))
          continue;
        if (call.inputs.size() > 1) mystery.others["offsets"] = call.inputs[1];
        const std::vector<Finding> matches = identify(mystery).matches;
        QVERIFY2(
            std::ranges::any_of(matches, [&](const Finding& match) { return match.main().op == test.op; }),
            test.name.c_str());
        ++named;
      }
    }
    QVERIFY(named >= 3);
  }

  void finds_the_seed_of_a_fill_from_tensorflow() {
    int found = 0;
    for (const SuiteCase& test : read_suite(source_path("tests/conformance/random.json"))) {
      if (test.expect.empty() || !test.params.contains("seed") || test.params.at("seed") != "1,2") continue;
      const Tensor observed = load_tensor(test.expect);
      if (observed.size() < 4 || size_of(observed.dtype()) < 4) continue;
      const Verdict verdict = identify({observed});
      QVERIFY2(!verdict.matches.empty(), test.name.c_str());
      QCOMPARE(verdict.matches[0].main().arguments.at("seed"), "1,2");
      ++found;
    }
    QVERIFY(found >= 6);
  }

  void lrn_is_snapped_and_stated_for_each_framework() {
    const Tensor x = computed("stateless_random_uniform", {}, {{"shape", "2,16,5,5"}, {"seed", "7,7"}});
    const Tensor y = computed(
        "lrn", {x},
        {{"convention", "torch"}, {"size", "5"}, {"alpha", "0.3"}, {"bias", "2"}, {"layout", "nchw"}});
    QCOMPARE(best_of(identify({y, x})),
             "lrn on nchw with bias 2 and beta 0.75, and with depth_radius 2 and alpha 0.06 in TensorFlow, "
             "or size 5 and alpha 0.3 in PyTorch and ONNX.");
    QCOMPARE(best_of(identify({.observed = y, .input = x, .fixed = {{"beta", "0.5"}}})), "nothing");
  }

  void glimpses_are_found_with_swapped_offsets_and_with_none() {
    const Tensor image = noise("1,40,50,3", 1);
    const Tensor offsets = Tensor::from<float>({2, 2}, {-0.5F, 0.25F, 0.9F, 0.1F});
    const Tensor glimpses = computed("extract_glimpse", {image, offsets},
                                     {{"size", "9,8"}, {"noise", "uniform"}, {"seed", "123456,9"}});
    const QString swapped = best_of(
        identify({glimpses, image, {{"offsets", Tensor::from<float>({2, 2}, {0.25F, -0.5F, 0.1F, 0.9F})}}}));
    QVERIFY2(swapped.contains("swapped") && swapped.contains("range alone"), qPrintable(swapped));
    QVERIFY(best_of(identify({glimpses, image})).startsWith("extract_glimpse"));
  }

  void several_matches_come_with_advice() {
    const Tensor x = noise("1,3,3,4", 2);
    const Verdict verdict = identify({computed("depth_to_space", {x}, {{"block_size", "2"}}), x});
    QVERIFY(verdict.matches.size() > 1);
    QVERIFY(verdict.advice.starts_with("To tell these apart"));
  }

  void plain_differences_are_chains() {
    const Tensor x = noise("6,7", 3);
    std::vector<float> transposed;
    std::vector<float> scaled;
    for (Index i = 0; i < x.size(); ++i) {
      transposed.push_back(x.data<float>()[i % 6 * 7 + i / 6]);
      scaled.push_back(x.data<float>()[i] * 2 - 1);
    }
    const std::map<QString, Tensor> by_word = {{"axes", Tensor::from({7, 6}, transposed)},
                                               {"2", Tensor::from({6, 7}, scaled)},
                                               {"bfloat16", cast(cast(x, DType::bfloat16), DType::float32)}};
    for (const auto& [word, observed] : by_word) {
      const Verdict verdict = identify({observed, x});
      QVERIFY2(best_of(verdict).contains(word), qPrintable(best_of(verdict)));
      QCOMPARE(verdict.matches[0].steps.size(), 1);
    }
  }

  void reversed_channels_are_not_taken_for_a_glimpse_with_noise() {
    const Tensor rgb = noise("2,20,24,3", 4);
    std::vector<float> bgr(rgb.size());
    for (Index i = 0; i < rgb.size(); ++i) bgr[i] = rgb.data<float>()[i + 2 - 2 * (i % 3)];
    const Verdict verdict = identify({Tensor::from(rgb.dims(), bgr), rgb});
    QVERIFY(best_of(verdict).contains("BGR"));
    QVERIFY(std::ranges::none_of(verdict.matches, &Finding::excuses_noise));
  }

  void a_blank_margin_is_no_evidence() {
    const auto digit = [](float ink) {
      std::vector<float> values(400);
      for (Index i = 0; i < 64; ++i)
        values[(6 + i / 8) * 20 + 6 + i % 8] = ink * static_cast<float>(i + 1) / 64;
      return Tensor::from({1, 20, 20, 1}, values);
    };
    // Read as normalized, these offsets leave only a corner of the window on the image.
    const Tensor offsets = Tensor::from<float>({1, 2}, {1.1F, 1.15F});
    const Arguments in_pixels = {
        {"size", "12,12"}, {"convention", "tf2"}, {"normalized", "false"}, {"centered", "false"}};
    const auto matches_for = [&](float ink) {
      return identify({computed("extract_glimpse", {digit(ink), offsets}, in_pixels),
                       digit(1),
                       {{"offsets", offsets}}})
          .matches;
    };
    QVERIFY(!matches_for(1).empty());
    QVERIFY(std::ranges::none_of(matches_for(1), &Finding::excuses_noise));
    QVERIFY(std::ranges::all_of(matches_for(0.7F), [](const Finding& match) {
      return !match.excuses_noise && match.summary.find("multiply by 0.7") != std::string::npos;
    }));
  }

  void unrelated_data_never_matches() {
    for (int seed = 0; seed < 6; ++seed) {
      const Tensor x = noise("2,6,6,8", seed);
      const Tensor other = noise("2,6,6,8", seed + 100);
      for (const Tensor& observed : {other, noise("2,12,12,2", seed + 100), noise("2,3,3,8", seed + 100),
                                     computed("softmax", {other}, {{"axis", "-1"}}), computed("lrn", {other}),
                                     computed("l2_loss", {other})}) {
        const Verdict verdict = identify({observed, x});
        QCOMPARE(best_of(verdict), "nothing");
        QCOMPARE(first_of(verdict.notes), "nothing");
      }
    }
    QCOMPARE(best_of(identify({noise("64", 1)})), "nothing");
  }
};

FOVEA_TEST(IdentifyTest)

}  // namespace fovea::test

#include "identify_test.moc"
