#include <cmath>
#include <random>
#include "core/identify/ports.h"
#include "core/io/tensor_file.h"
#include "core/ops/registry.h"
#include "core/ops/resize/settings.h"
#include "core/tensor/values.h"
#include "tests/support/testing.h"

namespace fovea::test {

class PipelinesTest : public QObject {
  Q_OBJECT

  static Move step(const char* op, const Arguments& arguments) { return {&op_named(op), arguments}; }
  static Tensor photo(const char* name) {
    const Tensor whole = load_tensor(source_path(fmt::format("resources/samples/{}.png", name)));
    return follow({step("slice", {{"index", ":,20:280:2,40:420:2"}})}, whole, {});
  }
  static Recipe classic(const char* convention = "pillow", const char* mean = "0.485,0.456,0.406") {
    return {step("resize", {{"size", "80,117"}, {"convention", convention}}),
            step("slice", {{"index", ":,8:72,26:90"}}),
            step("normalize", {{"divisor", "255"}, {"mean", mean}, {"std", "0.229,0.224,0.225"}}),
            step("transpose", {{"axes", "0,3,1,2"}})};
  }
  static Tensor changed(const Tensor& tensor, const std::function<double(const Dims&, double)>& change) {
    std::vector<double> values = values_of(tensor);
    for (Index i = 0; i < tensor.size(); ++i) values[i] = change(unflatten(tensor.dims(), i), values[i]);
    return cast(Tensor::from(tensor.dims(), values), tensor.dtype());
  }
  static QString note_on(const Tensor& observed, const Tensor& input) {
    const Verdict verdict = identify({observed, input});
    return QString::fromStdString(verdict.matches.empty() ? join(verdict.notes, " ")
                                                          : "a match: " + verdict.matches[0].summary);
  }

  static Recipe random_chain(unsigned seed) {
    std::mt19937 random(seed);
    const auto between = [&](int least, int most) {
      return least + static_cast<int>(random() % (most - least + 1));
    };
    const auto crop = [&](int height, int width) {
      return step("slice", {{"index", fmt::format(":,{}:{},{}:{}", between(0, height / 4),
                                                  height - between(0, height / 4), between(0, width / 4),
                                                  width - between(0, width / 4))}});
    };
    Recipe chain;
    const int crops = between(0, 2);
    if (crops == 1) chain.push_back(crop(130, 190));
    if (between(0, 2) == 0) chain.push_back(step("cast", {{"dtype", "float32"}}));
    const std::array size = {between(48, 170), between(48, 220)};
    // Every convention alike, though ONNX has most of the settings.
    std::vector<Arguments> settings;
    for (const auto convention = static_cast<ResizeConvention>(between(0, 6));
         const ResizeSetting& setting : all_resize_settings()) {
      if (setting.options.convention == convention) settings.push_back(setting.arguments);
    }
    chain.push_back(step("resize", settings[random() % settings.size()]));
    chain.back().arguments["size"] = fmt::format("{},{}", size[0], size[1]);
    if (crops == 2) chain.push_back(crop(size[0], size[1]));
    if (between(0, 1) == 0)
      chain.push_back(step("slice", {{"index", std::array{":,::-1", ":,:,::-1", "...,::-1",
                                                          ":,:,::-1,::-1"}[between(0, 3)]}}));
    if (between(0, 2) == 0)
      chain.push_back(step("pad", {{"before", fmt::format("0,{},0,0", between(0, 9))},
                                   {"after", fmt::format("0,{},{},0", between(1, 9), between(0, 9))},
                                   {"value", std::to_string(between(0, 255))}}));
    if (between(0, 3) > 0)
      chain.push_back(step("normalize", {{"divisor", "255"},
                                         {"mean", fmt::format("0.{},0.{},0.{}", between(1, 999),
                                                              between(1, 999), between(1, 999))},
                                         {"std", fmt::format("0.{}", between(11, 99))}}));
    if (between(0, 1) == 0) chain.push_back(step("transpose", {{"axes", "0,3,1,2"}}));
    if (between(0, 4) == 0) chain.push_back(step("cast", {{"dtype", "float16"}}));
    return chain;
  }

 private slots:
  void random_chains_are_identified_and_hold_on_another_photo_data() {
    QTest::addColumn<int>("seed");
    const int count =
        qEnvironmentVariableIsSet("FOVEA_CHAINS") ? qEnvironmentVariableIntValue("FOVEA_CHAINS") : 40;
    for (int seed = 0; seed < count; ++seed) QTest::addRow("%d", seed) << seed;
  }

  void random_chains_are_identified_and_hold_on_another_photo() {
    const QFETCH(int, seed);
    const Recipe chain = random_chain(seed);
    std::string words;
    for (const Move& move : chain) {
      words += " " + move.op->name;
      for (const auto& argument : move.arguments) words += " " + argument.second;
    }
    const std::array photos = {photo(seed % 2 == 0 ? "chelsea" : "coffee"),
                               photo(seed % 2 == 0 ? "coffee" : "chelsea")};
    const Verdict verdict = identify({follow(chain, photos[0], {}), photos[0]});
    QVERIFY2(!verdict.matches.empty(),
             (words + (verdict.nearest.empty() ? "" : verdict.nearest[0].summary)).c_str());
    const Tensor want = follow(chain, photos[1], {});
    const Tensor got = follow(verdict.matches[0].steps, photos[1], {});
    words += verdict.matches[0].summary;
    QVERIFY2(got.dims() == want.dims() && verdict.matches[0].steps.size() <= chain.size(), words.c_str());
    const double span = std::ranges::max(values_of(want)) - std::ranges::min(values_of(want));
    QVERIFY2(compare(got, want, {want.dtype() == DType::float16 ? 0x1p-9 : 0, 1e-4 * span}).mismatches == 0,
             words.c_str());
  }

  void well_known_numbers_are_named() {
    const Tensor input = photo("chelsea");
    const Verdict verdict = identify({follow(classic(), input, {}), input});
    QCOMPARE(verdict.matches.at(0).summary,
             "resize to 80×117 with Pillow's linear; then keep rows 8 to 71 and columns 26 to 89; then "
             "divide by 255 and normalize with ImageNet's mean and deviation; then move the channels first "
             "(axes in the order [0, 3, 1, 2]).");
  }

  void what_is_left_is_described() {
    const Tensor input = photo("coffee");
    const Tensor output = follow(classic(), input, {});
    const Tensor noisy = changed(input, [](const Dims& at, double value) {
      return value + static_cast<double>((at[1] * at[1] * 7 + at[2] * at[2] * at[1] + at[3]) % 11 % 3 - 1);
    });
    const std::vector<std::pair<Tensor, const char*>> cases = {
        {follow(classic(), noisy, {}), "JPEG decoder"},
        {noisy, "It is nearly the input"},
        {changed(output,
                 [](const Dims& at, double value) { return at[2] / 8 == 2 && at[3] / 8 == 5 ? 0 : value; }),
         "rows 16 to 23 and columns 40 to 47"},
        {changed(output, [](const Dims& at,
                            double value) { return at[2] % 63 == 0 || at[3] % 63 == 0 ? value / 2 : value; }),
         "border differs, 1 pixel deep"},
        {changed(output, [](const Dims&, double value) { return value + value * value / 30; }), "curve"},
        {changed(input,
                 [&](const Dims& at, double value) {
                   return 0.8 * value +
                          0.2 * input.at({0, at[1], std::max<Index>(0, at[2] - 1), at[3]}).to_double();
                 }),
         "shift of about"}};
    for (const auto& [observed, words] : cases)
      QVERIFY2(note_on(observed, input).contains(words),
               qPrintable(words + (": " + note_on(observed, input))));
    const Verdict unrelated = identify({output, photo("chelsea")});
    QVERIFY(unrelated.matches.empty() && unrelated.nearest.empty());
  }

  void other_ops_are_found_with_steps_around_them() {
    const Tensor x = make_pattern({PatternKind::random, {2, 8, 9, 12}});
    const Tensor boxes = Tensor::from<float>({2, 5}, {0, 3, 5, 60, 50, 1, 20.5, 9, 90, 70});
    Move roi =
        step("roi_align",
             {{"size", "3,4"}, {"spatial_scale", "0.125"}, {"sampling_ratio", "2"}, {"layout", "nchw"}});
    roi.inputs = {{}, boxes};
    const std::vector<std::pair<Recipe, const char*>> cases = {
        {{step("normalize", {{"divisor", Param::number_text(std::sqrt(80))}}),
          step("softmax", {{"axis", "1"}}), step("transpose", {{"axes", "0,2,3,1"}})},
         "divide by √80; then softmax along axis 1; then move"},
        {{step("reshape", {{"shape", "2,864"}}), step("softmax", {}),
          step("reshape", {{"shape", "2,8,9,12"}})},
         "all axes from 1 on"},
        {{step("cast", {{"dtype", "float16"}}), step("softmax", {{"axis", "3"}}),
          step("cast", {{"dtype", "float32"}})},
         "cast to float16; then softmax along axis 3."},
        {{step("depth_to_space", {{"block_size", "2"}, {"order", "crd"}}),
          step("cast", {{"dtype", "bfloat16"}})},
         "crd order of PyTorch; then cast to bfloat16"},
        {{roi, step("normalize", {{"divisor", "4"}})},
         "spatial_scale 0.125, sampling_ratio 2, and not aligned; then divide by 4"}};
    for (const auto& [chain, words] : cases) {
      Mystery mystery{follow(chain, x, {}), x};
      if (!chain[0].inputs.empty()) mystery.others["boxes"] = boxes;
      const Verdict verdict = identify(mystery);
      QVERIFY2(!verdict.matches.empty(), words);
      QVERIFY2(verdict.matches[0].summary.find(words) != std::string::npos,
               verdict.matches[0].summary.c_str());
    }
    const Tensor tokens = make_pattern({PatternKind::random, {1, 54, 16}});
    const Tensor resized =
        follow({step("resize", {{"size", "6,9"}, {"layout", "tokens"}, {"method", "cubic"}})}, tokens, {});
    QVERIFY(note_on(resized, tokens).contains("the grid of 7×7 tokens to 6×9 with PyTorch's cubic"));
  }

  void a_masked_row_is_named() {
    const Tensor x = changed(make_pattern({PatternKind::random, {5, 8}}),
                             [](const Dims& at, double value) { return at[0] == 3 ? -INFINITY : value; });
    const Tensor y = changed(follow({step("softmax", {})}, x, {}),
                             [](const Dims&, double value) { return std::isnan(value) ? 0 : value; });
    QVERIFY2(note_on(y, x).contains("row differs, [3, 0:8]"), qPrintable(note_on(y, x)));
  }

  void two_ports_part_in_a_step_that_has_a_cost() {
    const Tensor input = photo("chelsea");
    const Tensor reference = follow(classic(), input, {});
    const PortComparison ports = compare_ports(follow(classic("opencv", "0.5"), input, {}), reference, input);
    QCOMPARE(ports.first_parting() - ports.steps.data(), 0);
    QCOMPARE(ports.steps[0].cost.value().relative_error,
             agreement_of(follow(classic("opencv"), input, {}), reference, {}).relative_error);
    QVERIFY(!ports.steps[1].differs && ports.steps[2].differs && !ports.steps[3].differs);
  }
};

FOVEA_TEST(PipelinesTest)

}  // namespace fovea::test

#include "pipelines_test.moc"
