#include <cmath>
#include <random>
#include "core/op/backend.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/simd/instruction_set.h"
#include "core/tensor/difference.h"
#include "tests/support/testing.h"

namespace fovea::test {

namespace {

constexpr std::array kFloatTypes = {DType::float32, DType::float64, DType::float16, DType::bfloat16};

Tensor normals_of(const Dims& dims, DType dtype) {
  return cast(stateless_random_normal({.shape = dims, .dtype = DType::float64}), dtype);
}

Tensor with_values_at(const Tensor& tensor, Range places, double value) {
  std::vector<double> values = values_of(tensor);
  std::fill(values.begin() + places.start, values.begin() + places.stop, value);
  return cast(Tensor::from(tensor.dims(), values), tensor.dtype());
}

// Empty if `cpu` agrees with `reference` on every instruction set, and with itself on any number of threads.
QString fault_in(const char* op, const std::vector<Tensor>& inputs, const Arguments& arguments) {
  const Call call = make_call(op_named(op), inputs, arguments);
  const Tensor wanted = run(call, {.backend = &reference_backend()});
  std::string fault;
  simd::on_every_instruction_set([&] {
    const Tensor got = run(call, {.threads = 3});
    const Difference difference = compare(got, wanted, tolerance_of(call));
    if (difference.mismatches == 0 && compare(run(call, {.threads = 1}), got).mismatches == 0) return;
    fault = fmt::format("{} of {} on {}: {}", op, spec_text(call.output), simd::instruction_set(),
                        difference_text(difference, got.size()));
  });
  return QString::fromStdString(fault);
}

}  // namespace

// The property tests draw small tensors. These are of the sizes at which `cpu` takes another way.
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

  void grid_gradients_over_many_points_and_beside_a_nan() {
    for (const DType dtype : {DType::float32, DType::float64}) {
      for (const Index channels : {1, 3, 6, 19}) {
        const Tensor images = with_values_at(normals_of({2, 9, 11, channels}, dtype), {0, 1}, NAN);
        const Tensor grad = normals_of({2, 23, 17, channels}, dtype);
        for (const char* method : {"linear", "cubic", "nearest"}) {
          for (const char* wrt : {"input", "grid"})
            QCOMPARE(fault_in("grid_sample_grad", {images, normals_of({2, 23, 17, 2}, dtype), grad},
                              {{"method", method}, {"wrt", wrt}}),
                     "");
          QCOMPARE(fault_in("spatial_transformer_grad",
                            {normals_of(images.dims(), dtype), normals_of({2, 2, 3}, dtype), grad},
                            {{"method", method}, {"wrt", "theta"}, {"size", "23,17"}}),
                   "");
        }
      }
    }
  }

  void planes_sampled_at_their_edges_and_beside_a_nan() {
    for (const DType dtype : {DType::float32, DType::float64}) {
      for (const Dims& dims : std::vector<Dims>{{2, 3, 9, 11}, {2, 1, 1, 2}, {2, 2, 5, 1}}) {
        const Tensor images = with_values_at(with_values_at(normals_of(dims, dtype), {1, 2}, NAN),
                                             {element_count(dims) - 1, element_count(dims)}, INFINITY);
        const Tensor grid = normals_of({2, 23, 13, 2}, dtype);
        for (const char* method : {"linear", "cubic", "nearest"}) {
          for (const char* padding : {"zeros", "border", "reflection"}) {
            Arguments arguments = {{"method", method}, {"padding", padding}, {"layout", "nchw"}};
            QCOMPARE(fault_in("grid_sample", {images, grid}, arguments), "");
            arguments["wrt"] = "grid";
            QCOMPARE(fault_in("grid_sample_grad", {images, grid, normals_of({2, dims[1], 23, 13}, dtype)},
                              arguments),
                     "");
          }
        }
      }
    }
  }

  void pixels_of_few_channels_sampled_up_to_the_last_and_beside_a_nan() {
    for (const Index channels : {2, 3, 4}) {
      const Tensor images = normals_of({2, 9, 11, channels}, DType::float32);
      for (const Tensor& x :
           {with_values_at(images, {40, 41}, NAN), cast(images, DType::float64), cast(images, DType::uint8)})
        QCOMPARE(
            fault_in("grid_sample", {x, normals_of({2, 23, 13, 2}, DType::float32)}, {{"layout", "nhwc"}}),
            "");
    }
  }

  void a_nearest_grid_has_no_gradient_whatever_comes_back() {
    const Call call =
        make_call(op_named("grid_sample_grad"),
                  {normals_of({1, 4, 4, 1}, DType::float32), normals_of({1, 1, 2, 2}, DType::float32),
                   Tensor::from<float>({1, 1, 2, 1}, {NAN, INFINITY})},
                  {{"method", "nearest"}, {"wrt", "grid"}, {"layout", "nhwc"}});
    for (const Backend* backend : {&reference_backend(), &cpu_backend()})
      QCOMPARE(values_of(run(call, {.backend = backend})), std::vector<double>(4, 0));
  }

  void a_nearest_sample_keeps_the_sign_of_a_zero() {
    const Call call = make_call(op_named("grid_sample"),
                                {Tensor::from<float>({1, 2, 2, 1}, {-0.0F, 1, 1, 1}),
                                 Tensor::from<float>({1, 1, 2, 2}, {-0.5F, -0.5F, -3, -3})},
                                {{"method", "nearest"}, {"layout", "nhwc"}});
    for (const Backend* backend : {&reference_backend(), &cpu_backend()}) {
      const std::vector<double> values = values_of(run(call, {.backend = backend}));
      QVERIFY(values[0] == 0 && std::signbit(values[0]));
      QVERIFY(values[1] == 0 && !std::signbit(values[1]));
    }
  }

  void retinas_and_glimpse_gradients_in_bands() {
    const Tensor offsets = Tensor::from<float>({2, 2, 2}, {0, 0, -1, 0.9F, 0.4F, -0.7F, 3, 0});
    for (const DType dtype : {DType::float32, DType::float64, DType::float16}) {
      for (const auto& [layout, dims, patches] :
           {std::tuple("nhwc", Dims{2, 70, 300, 3}, Dims{2, 2, 20, 90, 3}),
            std::tuple("nchw", Dims{2, 5, 70, 300}, Dims{2, 2, 5, 20, 90})}) {
        const Tensor images = normals_of(dims, dtype);
        QCOMPARE(fault_in("extract_glimpse_grad", {images, offsets, normals_of(patches, dtype)},
                          {{"size", "20,90"}, {"layout", layout}}),
                 "");
        for (const char* noise : {"zero", "uniform", "gaussian"})
          QCOMPARE(fault_in("retina", {images, offsets},
                            {{"size", "5,41"}, {"scales", "4"}, {"noise", noise}, {"layout", layout}}),
                   "");
      }
    }
  }

  void box_gradients_where_some_images_have_no_box() {
    const Tensor boxes = Tensor::from<float>({2, 5}, {1, 2, 3, 20, 9, 1, -4, 0, 9, 30});
    for (const Index channels : {1, 3, 19}) {
      QCOMPARE(fault_in("roi_align_grad",
                        {normals_of({3, channels, 21, 23}, DType::float32), boxes,
                         normals_of({2, channels, 7, 5}, DType::float32)},
                        {{"size", "7,5"}, {"layout", "nchw"}}),
               "");
    }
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

  void a_plane_too_large_for_the_cache() {
    const Tensor grid = normals_of({1, 37, 41, 2}, DType::float32);
    for (const DType dtype : {DType::uint8, DType::float32, DType::float64}) {
      for (const char* method : {"linear", "nearest"})
        QCOMPARE(fault_in("grid_sample", {normals_of({1, 2, 260, 270}, dtype), grid},
                          {{"layout", "nchw"}, {"method", method}}),
                 "");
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

  void bytes_resized_by_near_and_far_taps() {
    for (const Index channels : {1, 2, 3, 4}) {
      const Tensor x = cast(
          normalize(normals_of({2, 9, 2501, channels}, DType::float32), {.divisor = 0.01, .mean = {-128}}),
          DType::uint8);
      for (const char* size : {"7,4999", "5,1701", "11,833", "3,601"}) {
        for (const char* convention : {"pillow", "opencv"}) {
          for (const char* method : {"linear", "cubic"})
            QCOMPARE(
                fault_in("resize", {x}, {{"size", size}, {"convention", convention}, {"method", method}}),
                "");
        }
      }
    }
  }

  void bytes_of_many_planes_resized_by_many_rows() {
    const Tensor x = cast(normalize(normals_of({2, 3, 203, 301}, DType::float32),
                                    {.divisor = 0.01, .mean = {-128}, .layout = Layout::nhwc}),
                          DType::uint8);
    for (const char* size : {"37,50", "150,7", "333,400"}) {
      for (const char* convention : {"pillow", "torch"}) {
        Arguments arguments = {
            {"size", size}, {"convention", convention}, {"method", "cubic"}, {"layout", "nchw"}};
        if (arguments["convention"] == "torch") arguments["antialias"] = "true";
        QCOMPARE(fault_in("resize", {x}, arguments), "");
      }
    }
  }

  void resizes_in_either_order_beside_values_that_are_not_finite() {
    std::mt19937 random(2);
    constexpr std::array<Index, 7> kWidths = {3, 7, 20, 45, 130, 411, 1700};
    constexpr std::array<Index, 8> kDepths = {1, 1, 2, 3, 3, 4, 7, 17};
    for (int trial = 0; trial < 96; ++trial) {
      const Dims dims = {2, 1 + static_cast<Index>(random() % 14), kWidths[random() % 7],
                         kDepths[random() % 8]};
      const Index odd = static_cast<Index>(random()) % element_count(dims);
      const Tensor x = with_values_at(normals_of(dims, kFloatTypes[trial % 4]), {odd, odd + 1},
                                      trial % 3 == 0 ? NAN : INFINITY);
      const Dims size = {1 + static_cast<Index>(random() % 14), kWidths[random() % 7]};
      QCOMPARE(fault_in("resize", {x},
                        {{"size", Param().integers_text(size)},
                         {"method", random() % 2 == 0 ? "linear" : "cubic"},
                         {"antialias", random() % 2 == 0 ? "true" : "false"},
                         {"layout", "nhwc"}}),
               "");
    }
  }

  void many_tiny_planes_are_resized_as_one_is() {
    for (const DType dtype : {DType::uint8, DType::float16, DType::float32, DType::float64}) {
      const Tensor x = cast(
          normalize(normals_of({301, 13, 11, 2}, DType::float32), {.divisor = 0.01, .mean = {-128}}), dtype);
      for (const char* method : {"nearest", "linear", "cubic"}) {
        const Arguments arguments = {
            {"size", "5,17"}, {"method", method}, {"layout", "nhwc"}, {"convention", "opencv"}};
        QCOMPARE(fault_in("resize", {x}, arguments), "");
        const auto resized = [&](const Tensor& images) {
          return run(make_call(op_named("resize"), {images}, arguments));
        };
        FOVEA_SAME(resized(x).view({1, 5, 17, 2}), resized(x.view({1, 13, 11, 2})));
      }
    }
  }

  // Sixths have many ties that float32 cannot settle, quarters have ties that it can, and the rest have few.
  void bytes_summed_in_reals_round_as_float64_does() {
    const Tensor x =
        cast(normalize(normals_of({1, 120, 900, 3}, DType::float32), {.divisor = 0.01, .mean = {-128}}),
             DType::uint8);
    for (const char* size : {"60,300", "60,450", "37,701", "181,1013"}) {
      for (const char* method : {"area", "cubic", "lanczos"})
        QCOMPARE(fault_in("resize", {x}, {{"size", size}, {"convention", "opencv"}, {"method", method}}), "");
    }
  }

  void boxes_over_many_planes() {
    const Tensor boxes =
        Tensor::from<float>({3, 5}, {1, 2, 3, 8, 9, 1, -40, 0, 9, 30, 0, 0.2F, 0.1F, 1.3F, 0.9F});
    for (const DType dtype : {DType::float32, DType::float64, DType::float16}) {
      const Tensor images = with_values_at(normals_of({3, 45, 9, 11}, dtype), {14, 15}, NAN);
      QCOMPARE(fault_in("roi_align", {images, boxes}, {{"size", "7,5"}, {"layout", "nchw"}}), "");
      QCOMPARE(fault_in("roi_align", {images, boxes},
                        {{"size", "2,13"}, {"layout", "nchw"}, {"sampling_ratio", "3"}}),
               "");
      QCOMPARE(
          fault_in("crop_and_resize", {images, boxes}, {{"size", "7,5"}, {"layout", "nchw"}, {"fill", "3"}}),
          "");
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
