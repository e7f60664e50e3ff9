#include <cmath>
#include <cstring>
#include <random>
#include "core/op/backend.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/simd/instruction_set.h"
#include "core/simd/transpose.h"
#include "tests/support/large_cases.h"
#include "tests/support/testing.h"

namespace fovea::test {

class LargeShapesTest : public QObject {
  Q_OBJECT

 private slots:
  void softmax_in_each_way_through_memory() {
    for (const DType dtype : kFloatTypes) {
      for (const Dims& dims : std::vector<Dims>{{301, 37, 1},
                                                {67, 11, 3},
                                                {45, 1013, 1},
                                                {1, 70, 531},
                                                {3, 700, 5},
                                                {2, 9, 530},
                                                {2, 70001, 1},
                                                {1, 10003, 7}}) {
        const Tensor x = normals_of(dims, dtype);
        for (const char* op : {"softmax", "log_softmax"}) QCOMPARE(fault_in(op, {x}, {{"axis", "1"}}), "");
        for (const char* op : {"softmax_grad", "log_softmax_grad"})
          QCOMPARE(fault_in(op, {x, x}, {{"axis", "1"}}), "");
      }
    }
  }

  void an_infinite_gradient_outlasts_an_exponential_that_underflows() {
    for (const Dims& dims :
         std::vector<Dims>{{70, 3, 1}, {70, 37, 1}, {2, 1013, 1}, {1, 9, 53}, {1, 70001, 1}, {1, 10003, 7}}) {
      const Tensor x = normals_of(dims, DType::float32);
      const Tensor logits = with_values_at(x, {0, 1}, -300);
      for (const char* op : {"softmax_grad", "log_softmax_grad"})
        QCOMPARE(fault_in(op, {logits, with_values_at(x, {dims[2], dims[2] + 1}, INFINITY)}, {{"axis", "1"}}),
                 "");
    }
  }

  void softmax_of_integers_and_of_two_types() {
    const Tensor x = normals_of({5, 300}, DType::float32);
    QCOMPARE(fault_in("softmax", {cast(x, DType::int32)}, {}), "");
    QCOMPARE(fault_in("softmax_grad", {cast(x, DType::float16), cast(x, DType::bfloat16)}, {}), "");
    QCOMPARE(fault_in("log_softmax_grad", {cast(x, DType::int8), cast(x, DType::float64)}, {}), "");
  }

  void outputs_that_go_past_the_cache() {
    const Tensor x = normals_of({Index{1} << 23}, DType::float32);
    for (const Dims& dims : std::vector<Dims>{{1 << 20, 8, 1}, {2048, 4096, 1}, {2, 16, 1 << 18}}) {
      const Tensor whole = softmax(x.view(dims), {.axis = 1});
      // A half is too small for that, and the arithmetic is the same.
      const Dims half = {dims[0] / 2, dims[1], dims[2]};
      FOVEA_SAME(whole.view(half, x.size() / 2), softmax(x.view(half, x.size() / 2), {.axis = 1}));
    }
    const Tensor halves = normals_of({4096, 4096}, DType::float16);
    FOVEA_SAME(softmax(halves).view({1000, 4096}), softmax(halves.view({1000, 4096})));
    const auto uniforms = [](const char* count) {
      return run(make_call(op_named("stateless_random_uniform"), {},
                           {{"seed", "7"}, {"generator", "torch"}, {"shape", count}}));
    };
    FOVEA_SAME(uniforms("8388611").view({5000000}), uniforms("5000000"));
    const Call shuffle = make_call(op_named("depth_to_space"), {x.view({1, 16, 512, 1024})},
                                   {{"block_size", "4"}, {"layout", "nchw"}});
    FOVEA_SAME(run(shuffle), run(shuffle, {.backend = &reference_backend()}));
  }

  void a_masked_piece_of_a_long_row_weighs_nothing_and_a_nan_spoils_all_of_it() {
    for (const DType dtype : kFloatTypes) {
      const Tensor row = normals_of({1, 70001}, dtype);
      for (const Tensor& x :
           {with_values_at(row, {0, 40000}, -INFINITY), with_values_at(row, {0, 70001}, -INFINITY),
            with_values_at(row, {69999, 70000}, NAN), with_values_at(row, {5, 6}, INFINITY)}) {
        QCOMPARE(fault_in("softmax", {x}, {}), "");
        QCOMPARE(fault_in("log_softmax_grad", {x, row}, {}), "");
      }
    }
  }

  void moves_of_every_width_in_tiles() {
    std::mt19937 random(1);
    constexpr std::array<Index, 9> kSides = {1, 2, 3, 4, 5, 9, 17, 70, 300};
    for (int trial = 0; trial < 60; ++trial) {
      const Dims dims = {kSides[random() % 5], kSides[random() % 9], kSides[random() % 9],
                         kSides[random() % 6]};
      const DType dtype = std::array{DType::uint8, DType::int16, DType::float32, DType::int64}[trial % 4];
      const Tensor x =
          cast(normalize(normals_of(dims, DType::float32), {.divisor = 0.02, .mean = {-100}}), dtype);
      Dims axes = {0, 1, 2, 3};
      std::shuffle(axes.begin(), axes.end(), random);
      QCOMPARE(fault_in("transpose", {x}, {{"axes", Param().integers_text(axes)}}), "");
      QCOMPARE(fault_in("slice", {x}, {{"index", trial % 3 == 0 ? "::-1,1:,::2" : "...,1:,::-1"}}), "");
      QCOMPARE(
          fault_in(
              "pad", {x},
              {{"before", trial % 3 == 0 ? "0,1,0,2" : "1,0,3,0"}, {"after", "0,2,1,0"}, {"value", "7"}}),
          "");
    }
  }

  void float64_is_rounded_once_to_sixteen_bits() {
    // Just past a tie, by less than float32 can hold.
    const Tensor x = Tensor::from<double>(
        {9}, {1 + 0x1p-11 + 0x1p-40, 0x1p-134 + 0x1p-180, 0x1.4p-132 + 0x1p-180, 0x1.fefffffffffp127,
              -1 - 0x1p-8 - 0x1p-40, 1 + 0x1p-11, 1e300, 1e-300, NAN});
    for (const char* dtype : {"float16", "bfloat16", "uint8", "int32"})
      QCOMPARE(fault_in("cast", {x}, {{"dtype", dtype}}), "");
    QCOMPARE(cast(x, CastOptions{DType::float16}).flat_at(0).to_double(), 1 + 0x1p-10);
  }

  void lrn_with_parameters_that_float32_cannot_follow() {
    const Tensor x = normals_of({1, 3, 4, 150}, DType::float32);
    for (const Arguments& arguments : std::vector<Arguments>{{{"depth_radius", "60"}},
                                                             {{"beta", "5.5"}, {"alpha", "0.01"}},
                                                             {{"bias", "-2"}},
                                                             {{"alpha", "1e-14"}}}) {
      for (const Tensor& given : {x, cast(x, DType::float64)}) {
        QCOMPARE(fault_in("lrn", {given}, arguments), "");
        QCOMPARE(fault_in("lrn_grad", {given, given}, arguments), "");
      }
    }
  }

  // About one row in fifteen has its draw too near an edge for the float32 sums.
  void one_draw_from_each_of_many_long_rows() {
    QCOMPARE(
        fault_in("stateless_multinomial", {normals_of({150, 30011}, DType::float32)}, {{"num_samples", "1"}}),
        "");
  }

  void draws_from_many_short_rows_with_masked_classes() {
    for (const DType dtype : kFloatTypes) {
      const Tensor logits = with_values_at(normals_of({9001, 6}, dtype), {7, 11}, -INFINITY);
      for (const char* samples : {"1", "5"})
        QCOMPARE(fault_in("stateless_multinomial", {logits}, {{"num_samples", samples}}), "");
    }
  }

  void block_shuffles_of_narrow_elements() {
    const Tensor x =
        normalize(normals_of({1, 66, 1446, 3}, DType::float32), {.divisor = 0.02, .mean = {-100}});
    for (const DType dtype : {DType::uint8, DType::float16, DType::float32}) {
      for (const char* order : {"crd", "dcr"}) {
        for (const char* block : {"2", "3"}) {
          const Arguments arguments = {{"block_size", block}, {"order", order}};
          QCOMPARE(fault_in("space_to_depth", {cast(x, dtype)}, arguments), "");
          QCOMPARE(fault_in("depth_to_space", {cast(x, dtype).view({1, 33, 241, 36})}, arguments), "");
          QCOMPARE(fault_in("depth_to_space", {cast(x, dtype).view({1, 7, 9, 36 * 67})}, arguments), "");
        }
      }
    }
  }

  // The second has elements that are read three times and more, so the order of their sums shows.
  void block_shuffles_of_many_short_planar_rows() {
    for (const DType dtype : {DType::uint8, DType::int16, DType::float32, DType::int64}) {
      for (const Index block : {2, 3, 4, 14}) {
        for (const Index width : {7, 17, 67}) {
          const Arguments arguments = {{"block_size", std::to_string(block)},
                                       {"order", width == 17 ? "dcr" : "crd"},
                                       {"layout", "nchw"}};
          const Index channels = 1 + 4000 / width / block / block;
          const Tensor x = shades_of({2, channels * block * block, 19, width}, dtype);
          QCOMPARE(fault_in("depth_to_space", {x}, arguments), "");
          QCOMPARE(fault_in("space_to_depth", {x.view({2, channels, 19 * block, width * block})}, arguments),
                   "");
        }
      }
    }
  }

  void pixel_shuffles_of_many_channels() {
    for (const DType dtype : {DType::uint8, DType::int16, DType::float32, DType::int64}) {
      for (const Index block : {2, 3, 4}) {
        for (const Dims& dims :
             {Dims{2, 3, 70, 4}, Dims{1, 1, 1, 67}, Dims{1, 5, 1, 1031}, Dims{0, 2, 2, 9}}) {
          const Arguments arguments = {
              {"block_size", std::to_string(block)}, {"order", "crd"}, {"layout", "nhwc"}};
          const Tensor x = shades_of({dims[0], dims[1], dims[2], dims[3] * block * block}, dtype);
          QCOMPARE(fault_in("depth_to_space", {x}, arguments), "");
          QCOMPARE(fault_in("space_to_depth", {x.view({dims[0], dims[1] * block, dims[2] * block, dims[3]})},
                            arguments),
                   "");
        }
      }
    }
  }

  // The arrays end with the matrix, so that a sanitizer sees a block that reaches past it.
  void a_transpose_leaves_the_gaps_between_its_rows_alone() {
    std::mt19937 random(2);
    const auto up_to = [&](Index most) { return static_cast<Index>(random() % most) + 1; };
    for (int trial = 0; trial < 2000; ++trial) {
      const Index bytes = Index{1} << trial % 4;
      const Index rows = up_to(trial % 3 == 0 ? 20 : 150);
      const Index columns = up_to(trial % 3 == 1 ? 20 : 150);
      const Index from_stride = columns + up_to(2) - 1;
      const Index to_stride = rows + up_to(2) - 1;
      const Tensor from = shades_of({((rows - 1) * from_stride + columns) * bytes});
      std::vector<std::byte> want(((columns - 1) * to_stride + rows) * bytes);
      for (Index i = 0; i < rows * columns; ++i)
        std::memcpy(&want[(i % columns * to_stride + i / columns) * bytes],
                    from.bytes((i / columns * from_stride + i % columns) * bytes), bytes);
      simd::on_every_instruction_set([&] {
        std::vector<std::byte> got(want.size());
        simd::transpose_elements(bytes, from.bytes(), from_stride, rows, columns, got.data(), to_stride);
        QVERIFY(got == want);
      });
    }
  }

  void gradients_of_resamples_that_drop_and_repeat() {
    for (const DType dtype : {DType::float16, DType::float32, DType::float64}) {
      for (const auto& [dims, shape] :
           {std::pair(Dims{1, 60, 70, 48}, "1,220,260,-1"), std::pair(Dims{5, 5, 5, 90}, "6,6,6,-1")}) {
        const Tensor values = normals_of(dims, dtype);
        const Tensor grad = normals_of(
            run(make_call(op_named("periodic_resample"), {values}, {{"shape", shape}})).dims(), dtype);
        QCOMPARE(fault_in("periodic_resample_grad", {values, grad}, {{"shape", shape}}), "");
      }
    }
  }

  void other_generators_on_several_threads() {
    for (const char* generator : {"torch", "numpy", "jax"}) {
      for (const char* dtype : {"float32", "float64"}) {
        // Around the end of a thread's share, and of a block of normals.
        for (const char* count : {"79872", "79875", "82367"}) {
          for (const char* op : {"stateless_random_uniform", "stateless_random_normal"})
            QCOMPARE(fault_in(op, {},
                              {{"shape", count}, {"dtype", dtype}, {"generator", generator}, {"seed", "7"}}),
                     "");
        }
      }
    }
  }

  void losses_whose_squares_leave_float32() {
    // The first sum of squares overflows though its half does not, and the second's squares are denormal.
    std::vector<float> values(4099, 0);
    values[0] = 2e19F;
    QCOMPARE(fault_in("l2_loss", {Tensor::from<float>({4099}, values)}, {}), "");
    std::ranges::fill(values, 3.3e-21F);
    const double wanted = 4099 * std::pow(double{values[0]}, 2) / 2;
    QVERIFY(std::abs(l2_loss(Tensor::from<float>({4099}, values)).flat_at(0).to_double() / wanted - 1) <
            1e-6);
  }

  void float64_draws_and_losses() {
    QCOMPARE(fault_in("stateless_truncated_normal", {}, {{"shape", "70001"}, {"dtype", "float64"}}), "");
    QCOMPARE(
        fault_in("stateless_multinomial", {normals_of({3, 3001}, DType::float64)}, {{"num_samples", "9"}}),
        "");
    QCOMPARE(fault_in("l2_loss", {normals_of({300007}, DType::float64)}, {}), "");
    QCOMPARE(
        fault_in("lrn", {normals_of({1, 7, 30, 30}, DType::float64)}, {{"layout", "nchw"}, {"beta", "0.6"}}),
        "");
  }
};

FOVEA_TEST(LargeShapesTest)

}  // namespace fovea::test

#include "large_shapes_test.moc"
