#include "core/ops/resize/resize.h"
#include <cmath>
#include "core/analysis/library_sheet.h"
#include "core/op/backend.h"
#include "core/op/run.h"
#include "core/ops/glue/glue.h"
#include "core/ops/registry.h"
#include "core/ops/resize/parameters.h"
#include "core/simd/instruction_set.h"
#include "core/suites/suite_run.h"
#include "tests/support/properties.h"
#include "tests/support/testing.h"

namespace fovea::test {

class ResizeTest : public QObject {
  Q_OBJECT

  static Tensor on_reference(const Call& call) { return run(call, {.backend = &reference_backend()}); }

 private slots:
  // The shapes here are cut into several strips and bands, which those of the other properties never are.
  void large_images_agree_with_the_reference() {
    FOVEA_PROPERTY(30, [] {
      const Dims dims =
          any_of(std::vector<Dims>{{1, 40, 5000, 3}, {1, 900, 70, 4}, {2, 33, 300, 19}, {1, 500, 600, 1}});
      const Tensor noise =
          cast(any_tensor(dims, DType::float32, 200), any_of(std::array{DType::uint8, DType::float16}));
      Arguments arguments = any_of(every_resize_setting());
      arguments["size"] = any_of(Lines{"3,6000", "700,5", "90,131"});
      const Call call = make_call(op_named("resize"), {noise}, arguments);
      const Tensor want = on_reference(call);
      // The noise has a spread of 200, and the tolerance is for values about 1.
      const Tolerance tolerance{tolerance_of(call).rtol, 200 * tolerance_of(call).atol};
      Lines faults;
      simd::on_every_instruction_set(
          [&] { faults.push_back(shortfall(run(call, {.threads = 3}), want, tolerance)); });
      RC_ASSERT(join(faults, "") == "");
    });
  }

  void a_nan_reaches_only_the_outputs_that_weigh_it() {
    std::vector<float> values(81, 1);
    values[40] = NAN;
    for (Arguments arguments : every_resize_setting()) {
      arguments["size"] = "9,9";
      const Call call = make_call(op_named("resize"), {Tensor::from({1, 9, 9, 1}, values)}, arguments);
      for (const Tensor& output : {run(call), on_reference(call)})
        QCOMPARE(std::ranges::count_if(values_of(output), [](double value) { return std::isnan(value); }), 1);
    }
  }

  void libraries_are_grouped_where_they_agree() {
    const Arguments given = {{"size", "4,4"}, {"method", "nearest"}};
    const LibrarySheet sheet =
        compare_libraries(make_call(op_named("resize"), {ramp({1, 8, 8, 1})}, given), given, {});
    QCOMPARE(sheet.groups.size(), 2);
    QCOMPARE(sheet.groups[0].libraries, (Lines{"torch", "opencv", "tf1", "onnx"}));
    QCOMPARE(sheet.groups[1].libraries, (Lines{"pillow", "tf2", "jax"}));
    QCOMPARE(sheet.groups[1].largest_difference, 9);
    QCOMPARE(sheet.differences.at({1, 3, 3}).to_double(), 9);
  }

  void casts_saturate_and_keep_wide_integers() {
    const Tensor wide = Tensor::from<Index>({3}, {kMaxIndex, -5, (Index{1} << 60) + 1});
    FOVEA_SAME(cast(wide, CastOptions{DType::uint64}),
               Tensor::from<std::uint64_t>({3}, {kMaxIndex, 0, (Index{1} << 60) + 1}));
    FOVEA_SAME(cast(wide, CastOptions{DType::int8}), Tensor::from<std::int8_t>({3}, {127, -5, 127}));
    FOVEA_SAME(cast(Tensor::from<float>({3}, {INFINITY, NAN, -1e30F}), CastOptions{DType::int32}),
               Tensor::from<std::int32_t>({3}, {INT32_MAX, 0, INT32_MIN}));
  }

  void images_lose_their_names_when_their_order_changes() {
    Spec named = ramp({2, 4, 4, 3}).spec();
    named.files = std::make_shared<Lines>(Lines{"a.png", "b.png"});
    const Tensor batch = ramp({2, 4, 4, 3}).described_as(named);
    QVERIFY(slice(batch, {":,1:3"}).spec().files == named.files);
    QVERIFY(!slice(batch, {"::-1"}).spec().files);
  }

  void bad_input_names_its_parameter() {
    const Tensor tokens = ramp({1, 10, 4});
    FOVEA_REFUSES(resize(tokens, {.size = {2, 2}, .layout = Layout::tokens, .grid = {{4, 3}}}),
                  "grid: got 4,3");
    FOVEA_REFUSES(slice(tokens, {":,10"}), "index:");
    const MemoryLimit limit(1 << 20);
    FOVEA_REFUSES(resize(ramp({4, 4}), {.size = {1000, 1000}}), "size:");
  }
};

FOVEA_TEST(ResizeTest)

}  // namespace fovea::test

#include "resize_test.moc"
