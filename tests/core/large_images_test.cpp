#include <cmath>
#include <random>
#include "core/op/backend.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "tests/support/large_cases.h"
#include "tests/support/testing.h"

namespace fovea::test {

class LargeImagesTest : public QObject {
  Q_OBJECT

 private slots:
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

  // Slopes jump at each pixel's centre, and at the edges.
  void grid_gradients_on_centres_and_past_the_edges() {
    std::vector<double> shares;
    for (int y = -10; y <= 10; ++y) {
      for (int x = -10; x <= 10; ++x) shares.insert(shares.end(), {x / 4.0, y / 2.0});
    }
    const Tensor grid = Tensor::from({1, 21, 21, 2}, shares);
    for (const Index channels : {1, 3, 9}) {
      const Tensor images = normals_of({1, 2, 5, channels}, DType::float64);
      const Tensor grad = normals_of({1, 21, 21, channels}, DType::float64);
      for (const char* padding : {"zeros", "border", "reflection"}) {
        Arguments arguments = {{"padding", padding}, {"align_corners", "true"}, {"layout", "nhwc"}};
        QCOMPARE(fault_in("grid_sample", {images, grid}, arguments), "");
        for (const char* wrt : {"input", "grid"}) {
          arguments["wrt"] = wrt;
          QCOMPARE(fault_in("grid_sample_grad", {images, grid, grad}, arguments), "");
        }
      }
    }
  }

  void images_halved_with_each_library_s_rounding() {
    for (const Index channels : {1, 2, 3, 4}) {
      for (const DType dtype : {DType::float32, DType::float64}) {
        const Tensor images = with_values_at(normals_of({2, 6, 78, channels}, dtype), {70, 90}, 3e38);
        QCOMPARE(
            fault_in("resize", {with_values_at(images, {5, 6}, NAN)}, {{"size", "3,39"}, {"layout", "nhwc"}}),
            "");
      }
      for (const auto& [convention, method] : {std::pair("opencv", "linear"),
                                               {"opencv", "area"},
                                               {"torch", "linear"},
                                               {"torch", "area"},
                                               {"pillow", "area"}}) {
        QCOMPARE(
            fault_in("resize", {shades_of({2, 6, 262, channels})},
                     {{"size", "3,131"}, {"convention", convention}, {"method", method}, {"layout", "nhwc"}}),
            "");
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

  // Small images are measured together and larger ones in turn; narrow glimpses are filled whole.
  void noisy_glimpses_of_many_images() {
    const Tensor offsets = normals_of({331, 2, 2}, DType::float32);
    for (const Dims& dims : {Dims{331, 11, 13, 3}, Dims{331, 3, 21, 70}}) {
      for (const Tensor& images : {shades_of(dims), normals_of(dims, DType::float32)}) {
        for (const char* noise : {"uniform", "gaussian"}) {
          const Arguments arguments = {
              {"size", "5,51"}, {"noise", noise}, {"layout", dims[1] == 3 ? "nchw" : "nhwc"}};
          QCOMPARE(fault_in("extract_glimpse", {images, offsets}, arguments), "");
        }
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

  void a_plane_too_large_for_the_cache() {
    const Tensor grid = normals_of({1, 37, 41, 2}, DType::float32);
    for (const DType dtype : {DType::uint8, DType::float32, DType::float64}) {
      for (const char* method : {"linear", "nearest"})
        QCOMPARE(fault_in("grid_sample", {normals_of({1, 2, 260, 270}, dtype), grid},
                          {{"layout", "nchw"}, {"method", method}}),
                 "");
    }
  }

  void bytes_resized_by_near_and_far_taps() {
    for (const Index channels : {1, 2, 3, 4}) {
      const Tensor x = shades_of({2, 9, 2501, channels});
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
    const Tensor x = shades_of({2, 3, 203, 301});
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
      const Tensor x = shades_of({301, 13, 11, 2}, dtype);
      for (const char* method : {"nearest", "linear", "cubic"}) {
        const Arguments arguments = {
            {"size", "5,17"}, {"method", method}, {"layout", "nhwc"}, {"convention", "opencv"}};
        QCOMPARE(fault_in("resize", {x}, arguments), "");
        QCOMPARE(fault_in("resize", {x}, {{"size", "29,17"}, {"method", method}, {"layout", "nhwc"}}), "");
        const auto resized = [&](const Tensor& images) {
          return run(make_call(op_named("resize"), {images}, arguments));
        };
        FOVEA_SAME(resized(x).view({1, 5, 17, 2}), resized(x.view({1, 13, 11, 2})));
      }
    }
  }

  void nearest_pixels_of_every_width_from_many_rows() {
    for (const DType dtype : {DType::uint8, DType::int16, DType::float32, DType::int64}) {
      for (const Index channels : {1, 3}) {
        for (const char* size : {"70,9", "70,23", "64,67", "90,131", "70,401"})
          QCOMPARE(fault_in("resize", {shades_of({1, 70, 131, channels}, dtype)},
                            {{"size", size}, {"method", "nearest"}, {"layout", "nhwc"}}),
                   "");
      }
    }
  }

  void a_single_column_is_resized_as_a_row() {
    for (const DType dtype : {DType::uint8, DType::float16, DType::float32, DType::float64}) {
      for (const char* method : {"nearest", "linear", "cubic"}) {
        for (const char* size : {"70,1", "451,1"})
          QCOMPARE(
              fault_in("resize", {shades_of({2, 200, 1, 3}, dtype)},
                       {{"size", size}, {"method", method}, {"layout", "nhwc"}, {"convention", "opencv"}}),
              "");
      }
    }
  }

  // Sixths have many ties that float32 cannot settle, quarters have ties that it can, and the rest have few.
  void bytes_summed_in_reals_round_as_float64_does() {
    const Tensor x = shades_of({1, 120, 900, 3});
    for (const char* size : {"60,300", "60,450", "37,701", "181,1013"}) {
      for (const char* method : {"area", "cubic", "lanczos"})
        QCOMPARE(fault_in("resize", {x}, {{"size", size}, {"convention", "opencv"}, {"method", method}}), "");
    }
  }

  // Giving up on float32 must hold, even if later rows have no ties.
  void bytes_with_ties_in_some_rows_only() {
    std::vector<float> squares(Index{256} * 256 * 3);
    for (Index i = 0; i < std::ssize(squares); ++i)
      squares[i] = (i / 768 / 3 + i % 768 / 9) % 2 == 0 ? 0 : 255;
    const Tensor board = cast(Tensor::from({1, 256, 256, 3}, squares), DType::uint8);
    for (const char* method : {"cubic", "area"})
      QCOMPARE(
          fault_in("resize", {board}, {{"size", "100,100"}, {"convention", "opencv"}, {"method", method}}),
          "");
    QCOMPARE(fault_in("resize", {shades_of({2, 129, 1, 43})},
                      {{"size", "15,10"}, {"method", "area"}, {"layout", "nhwc"}}),
             "");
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
};

FOVEA_TEST(LargeImagesTest)

}  // namespace fovea::test

#include "large_images_test.moc"
