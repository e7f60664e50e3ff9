#include <bit>

#include <cmath>
#include "core/ops/registry.h"
#include "core/simd/instruction_set.h"
#include "core/simd/line_stream.h"
#include "core/suites/suite.h"
#include "core/tensor/statistics.h"
#include "core/tensor/values.h"
#include "tests/support/large_cases.h"
#include "tests/support/properties.h"

namespace fovea::test {

// Long rows and extreme values, where a shortcut would go wrong.
class AccuracyTest : public QObject {
  Q_OBJECT

  static Tensor filled(const Dims& dims, double value, DType dtype) {
    return cast(Tensor::from(dims, std::vector<double>(element_count(dims), value)), dtype);
  }

  static void on_both_backends(const std::function<void(const Context&)>& check) {
    for (const Backend* backend : {&reference_backend(), &cpu_backend()}) check({.backend = backend});
  }

  static bool all_near(const Tensor& tensor, double want, double rtol) {
    const Statistics s = statistics_of(tensor);
    return s.finite == tensor.size() &&
           std::max(std::abs(s.lo - want), std::abs(s.hi - want)) <= rtol * std::abs(want);
  }

 private slots:
  void softmax_of_2_to_24_classes() {
    constexpr Index kClasses = Index{1} << 24;
    std::vector<float> logits(kClasses, -0.3F);
    logits[0] = 0;
    const Tensor row = Tensor::from<float>({1, kClasses}, logits);
    const double sum = 1 + (kClasses - 1) * std::exp(double{-0.3F});
    on_both_backends([&](const Context& context) {
      QVERIFY(
          all_near(softmax(row, {}, context).view({kClasses - 1}, 1), std::exp(double{-0.3F}) / sum, 1e-6));
      QVERIFY(all_near(log_softmax(row, {}, context).view({1}), -std::log(sum), 1e-6));
    });
    const Tensor columns = softmax(row.view({kClasses / 8, 8}), {.axis = 0});
    QVERIFY(std::abs(columns.at({5, 5}).to_double() * (kClasses / 8.0) - 1) < 1e-6);
  }

  void multinomial_reaches_the_last_of_2_to_24_classes() {
    const Tensor logits = filled({1, Index{1} << 24}, 0, DType::float32);
    const Tensor uniforms =
        stateless_random_uniform({.shape = {1, 50}, .seed = {3, 4}, .dtype = DType::float64});
    on_both_backends([&](const Context& context) {
      const Tensor drawn = stateless_multinomial(logits, {.num_samples = 50, .seed = {3, 4}}, context);
      for (Index i = 0; i < 50; ++i)
        QCOMPARE(drawn.flat_at(i).to_double(), std::floor(uniforms.flat_at(i).to_double() * 0x1p24));
    });
  }

  void float16_rows_of_2_to_16_values() {
    const Tensor row = filled({1, 1 << 16}, 0.5, DType::float16);
    on_both_backends([&](const Context& context) {
      QVERIFY(all_near(softmax(row, {}, context), 0x1p-16, 0));
      QVERIFY(all_near(l2_loss(row, context), 8192, 0));
      QVERIFY(all_near(log_softmax_grad(row, row, {}, context), 0, 0));
    });
  }

  void sums_near_the_largest_float_do_not_overflow() {
    for (const Call& call : calls_near_the_largest_float())
      QCOMPARE(fault_in(call.op->name.c_str(), call.inputs, call.arguments()), "");
  }

  void lrn_survives_squares_that_pass_float32() {
    const Tensor x = Tensor::from<float>({1, 1, 1, 5}, {3e30F, 4e30F, 0, 1e-30F, 1e-30F});
    simd::on_every_instruction_set([&] {
      const Tensor y = lrn(x, {.depth_radius = 1, .bias = 0});
      QCOMPARE(y.data<float>()[0], 0.6F);
      QCOMPARE(y.data<float>()[4], std::sqrt(0.5F));
    });
  }

  void lrn_with_a_window_as_wide_as_the_channels() {
    QVERIFY(all_near(lrn(filled({1, 1, 1, 1 << 18}, 1, DType::float32), {.depth_radius = 1 << 30, .bias = 0}),
                     0x1p-9, 1e-6));
  }

  void vector_normals_stay_near_the_formula() {
    for (const auto draw : {stateless_random_normal, stateless_truncated_normal}) {
      const RandomOptions options{.shape = {(1 << 21) + 3}, .seed = {-5, 11}};
      const Tensor want = draw(options, {.backend = &reference_backend()});
      simd::on_every_instruction_set([&] {
        QCOMPARE(shortfall(draw(options, {}), want, {0, 3e-6}), std::string());
      });
    }
  }

  void vector_conversions_equal_the_scalar_ones() {
    // Every 16-bit pattern, and the floats halfway between and just past them.
    std::vector<float> floats;
    for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
      for (const std::uint32_t low : {0U, 0x1000U, 0x1001U, 0x3000U, 0x8000U, 0x8001U})
        floats.push_back(std::bit_cast<float>(bits << 16 | low));
    }
    const Run all{0, std::ssize(floats)};
    simd::on_every_instruction_set([&] {
      for (const DType dtype : {DType::float16, DType::bfloat16, DType::uint8, DType::uint16}) {
        const Tensor converted = cast(Tensor::from({all.count}, floats), dtype);
        TensorBuilder written(converted.spec(), "");
        write_values(written, all, floats.data());
        FOVEA_SAME(written.finish(), converted);
        std::vector<float> read(all.count);
        read_values(converted, all, read.data());
        for (Index i = 0; i < all.count; ++i) {
          const Scalar want = Scalar::rounded(dtype, floats[i]);
          if (Scalar::rounded(DType::float32, read[i]) != Scalar::rounded(DType::float32, want.to_double()))
            QFAIL(want.text().c_str());
        }
      }
    });
  }

  void gaussian_fills_of_many_integer_images_equal_the_reference() {
    const Tensor images =
        cast(stateless_multinomial(ramp({1, 256}, DType::boolean), {.num_samples = Index{70} * 300}),
             DType::uint8)
            .view({70, 10, 10, 3});
    const Tensor offsets = stateless_random_normal({.shape = {70, 2}});
    const GlimpseOptions options{.size = {50, 50}, .noise = Noise::gaussian};
    const Tensor want = extract_glimpse(images, offsets, options, {.backend = &reference_backend()});
    simd::on_every_instruction_set([&] { FOVEA_SAME(extract_glimpse(images, offsets, options), want); });
  }

  // The next image's range is found in steps, between this image's runs of fill.
  void uniform_fills_of_many_float_images_equal_the_reference() {
    constexpr Index kImages = 70;
    constexpr Index kImageSize = Index{37} * 37 * 3;
    const Tensor normals = stateless_random_normal({.shape = {kImages * kImageSize}});
    std::vector<float> values(normals.data<float>(), normals.data<float>() + normals.size());
    const std::array outliers = {50.0F, -50.0F, std::nanf(""), 60.0F, std::numeric_limits<float>::infinity()};
    for (Index image = 0; image < kImages; ++image)
      values[(image + 1) * kImageSize - 1 - image * image % kImageSize] = outliers[image % 5];
    const Tensor offsets = stateless_random_normal({.shape = {kImages, 2, 2}});
    for (const Layout layout : {Layout::nhwc, Layout::nchw}) {
      const Dims shape = layout == Layout::nhwc ? Dims{kImages, 37, 37, 3} : Dims{kImages, 3, 37, 37};
      const Tensor images = Tensor::from<float>(shape, values);
      const GlimpseOptions options{.size = {9, 13}, .noise = Noise::uniform, .layout = layout};
      const Tensor want = extract_glimpse(images, offsets, options, {.backend = &reference_backend()});
      simd::on_every_instruction_set([&] {
        for (const int threads : {1, 3})
          FOVEA_SAME(extract_glimpse(images, offsets, options, {.threads = threads}), want);
      });
    }
  }

  void a_line_stream_writes_its_bytes_and_no_others() {
    simd::on_every_instruction_set([] {
      FOVEA_PROPERTY(100, [] {
        std::vector<std::byte> want(8192, std::byte{255});
        std::vector<std::byte> got = want;
        Index at = any_between(0, 130);
        {
          simd::LineStream stream(&got[at]);
          for (Index piece = any_between(0, 7); piece > 0; --piece) {
            const Index bytes = any_between(0, any_of(std::array{Index{70}, simd::LineStream::kRoomBytes}));
            for (Index i = 0; i < bytes; ++i, ++at)
              stream.room()[i] = want[at] = static_cast<std::byte>(at % 251);
            stream.advance(bytes, want.data());
          }
        }
        RC_ASSERT(std::ranges::equal(got, want));
      });
    });
  }

  // Outputs this large are written past the cache, by other code.
  void streamed_outputs_equal_the_reference() {
    const Tensor deep = stateless_random_normal({.shape = {1, 411, 427, 48}});
    const Tensor odd = deep.view({deep.size() - 3});
    const Context reference{.backend = &reference_backend()};
    const Tensor shuffled = depth_to_space(deep, {.block_size = 4}, reference);
    const Tensor squashed = softsign(odd, reference);
    const Tensor long_runs = deep.view({1, 41, 42, 4884});
    const Tensor in_pieces = depth_to_space(long_runs, {.block_size = 2}, reference);
    const Tensor resampled = periodic_resample(deep, {.shape = {1, 1644, 1708, -1}}, reference);
    simd::on_every_instruction_set([&] {
      FOVEA_SAME(depth_to_space(deep, {.block_size = 4}), shuffled);
      FOVEA_SAME(depth_to_space(long_runs, {.block_size = 2}), in_pieces);
      FOVEA_SAME(periodic_resample(deep, {.shape = {1, 1644, 1708, -1}}), resampled);
      QCOMPARE(shortfall(softsign(odd), squashed, op_named("softsign").tolerance), std::string());
    });
  }

  void fills_never_overflow() {
    constexpr double kHuge = std::numeric_limits<double>::max();
    const Tensor image = Tensor::from<double>({1, 2, 1, 1}, {-kHuge, kHuge});
    const Tensor far = Tensor::from<double>({2}, {1e300, 0});
    for (const Noise noise : {Noise::uniform, Noise::gaussian}) {
      const Statistics s = statistics_of(extract_glimpse(image, far, {.size = {30, 30}, .noise = noise}));
      QCOMPARE(s.finite, 900);
      QVERIFY(s.lo < -kHuge / 2 && s.hi > kHuge / 2);
    }
  }

  void statistics_match_a_plain_calculation() {
    FOVEA_PROPERTY(150, [] {
      const Grouping shape{any_between(1, 3), any_of(Dims{1, 63, 64, 1000, 90001}), any_of(Dims{1, 3, 4, 5})};
      std::vector<double> values =
          values_of(any_tensor({shape.groups, shape.positions, shape.channels}, DType::float64));
      const double mean = any_of(std::array{0.0, 100.0, 1e6});
      for (double& value : values) value += mean;
      if (any_between(0, 2) == 0)
        values[any_between(0, std::ssize(values) - 1)] = any_of(std::array{NAN, INFINITY});
      const Tensor tensor = cast(Tensor::from({std::ssize(values)}, values),
                                 any_of(std::array{DType::float32, DType::float64, DType::uint8}));
      const Index entry = any_between(0, shape.groups * shape.channels - 1);
      std::vector<double> own = read_operands(
          tensor, {entry / shape.channels * shape.positions * shape.channels + entry % shape.channels,
                   shape.positions, shape.channels});
      std::erase_if(own, [](double value) { return !std::isfinite(value); });
      RC_PRE(!own.empty());
      const long double centre = std::accumulate(own.begin(), own.end(), 0.0L) / std::ssize(own);
      long double squares = 0;
      for (const double value : own) squares += (value - centre) * (value - centre);
      const Statistics got = grouped_statistics(tensor, shape, {})[entry];
      RC_ASSERT(got.finite == std::ssize(own));
      RC_ASSERT(got.lo == std::ranges::min(own));
      RC_ASSERT(got.hi == std::ranges::max(own));
      RC_ASSERT(std::abs(got.mean - centre) < 1e-9);
      RC_ASSERT(std::abs(got.deviation() - std::sqrt(squares / std::ssize(own))) < 1e-9);
    });
  }
};

FOVEA_TEST(AccuracyTest)

}  // namespace fovea::test

#include "accuracy_test.moc"
