#pragma once

#include <cmath>
#include "core/ops/registry.h"
#include "core/suites/suite.h"
#include "core/tensor/values.h"
#include "gpu/cuda_backend.h"
#include "gpu/runtime/device.h"
#include "tests/support/large_cases.h"
#include "tests/support/properties.h"

namespace fovea::test {

/// What the kernels must do, on a real device and on the simulated grid alike.
class KernelChecks : public QObject {
  Q_OBJECT

 protected:
  static Context on_device() { return {.backend = &cuda_backend()}; }

  static std::string fault_of(const Call& call) {
    const Tensor want = run(call, {.backend = &reference_backend()});
    const Tensor got = run(call, on_device());
    const std::string fault = shortfall(got, want, tolerance_of(call));
    return fault.empty() && !differences(run(call, on_device()), got).isEmpty() ? "a second run differs"
                                                                                : fault;
  }

  static std::string fault_of(const char* op, const std::vector<Tensor>& inputs, const Arguments& arguments) {
    return fault_of(make_call(op_named(op), inputs, arguments));
  }

  // The tensors that stand in hold other values, so a read of them would show.
  static Tensor run_in_lent_memory(Call call) {
    LentMemory lent;
    std::vector<gpu::DeviceMemory> held;
    for (Tensor& input : call.inputs) {
      if (!input || input.size() == 0) continue;
      held.push_back(gpu::device_allocate(input.byte_size()));
      gpu::upload(held.back().get(), input.bytes(), input.byte_size());
      TensorBuilder stand_in(input.spec(), "input");
      std::fill_n(stand_in.bytes(), input.byte_size(), std::byte{0xff});
      input = stand_in.finish();
      lent.inputs[input.id()] = held.back().get();
    }
    TensorBuilder out(call.output, "output");
    held.push_back(gpu::device_allocate(out.size() * size_of(out.dtype())));
    lent.output = held.back().get();
    cuda_backend().run_in_lent_memory(call, lent, on_device());
    gpu::download(out.bytes(), lent.output, out.size() * size_of(out.dtype()));
    return out.finish();
  }

 private slots:
  void recorded_suites_pass() {
    for (const std::string& path : shipped_suites()) {
      for (const SuiteCase& test : read_suite(path))
        QCOMPARE(test.name + judge(test, on_device()), test.name);
    }
  }

  void kernels_agree_with_reference_data() { add_op_rows(); }
  void kernels_agree_with_reference() {
    FOVEA_PROPERTY(60, [&op = op_of_row()] { RC_ASSERT(fault_of(any_call(op)) == ""); });
  }

  void lent_memory_gives_the_same_results_data() { add_op_rows(); }
  void lent_memory_gives_the_same_results() {
    FOVEA_PROPERTY(5, [&op = op_of_row()] {
      const Call call = any_call(op);
      RC_ASSERT(differences(run_in_lent_memory(call), run(call, on_device())).isEmpty());
    });
  }

  void lent_values_are_checked() {
    const Tensor image = ramp({1, 4, 4, 1});
    FOVEA_REFUSES(
        run_in_lent_memory(make_call(op_named("extract_glimpse"), {image, Tensor::from<float>({2}, {0, NAN})},
                                     {{"size", "2,2"}})),
        "offsets");
    FOVEA_REFUSES(
        run_in_lent_memory(make_call(
            op_named("roi_align"), {image, Tensor::from<float>({1, 5}, {1, 0, 0, 2, 2})}, {{"size", "2,2"}})),
        "the image's index");
    const Tensor grid = with_values_at(ramp({1, 100, 90, 2}), {17999, 18000}, NAN);
    FOVEA_REFUSES(run_in_lent_memory(make_call(op_named("grid_sample"), {image, grid}, {})),
                  "a position must be a number");
  }

  void tiles_cover_large_and_ragged_shuffles_data() {
    add_op_rows([](const Op& op) {
      return op.family == "resampling" || op.name == "transpose" || op.name == "slice";
    });
  }
  void tiles_cover_large_and_ragged_shuffles() {
    FOVEA_PROPERTY(40, [&op = op_of_row()] {
      RC_ASSERT(fault_of(any_call(op, {.may_be_empty = false, .most_elements = 60000})) == "");
    });
  }

  void each_softmax_kernel_takes_its_shortest_and_longest_rows() {
    for (const Index length :
         {8, 9, 16, 17, 256, 257, 512, 513, 4096, 4097, 8192, 16384, 16385, 32768, 32769, 70000}) {
      for (const DType dtype : {DType::float32, DType::float64}) {
        for (const Dims& dims : {Dims{3, length, 1}, Dims{1, length, 2}}) {
          const Tensor logits = cast(make_pattern({PatternKind::random, dims}), dtype);
          QCOMPARE(fault_of(make_call(op_named("log_softmax"), {logits}, {{"axis", "1"}})), "");
          QCOMPARE(fault_of(make_call(op_named("softmax_grad"), {logits, logits}, {{"axis", "1"}})), "");
        }
      }
    }
  }

  void a_long_row_may_be_masked_in_part_or_whole() {
    for (const Index masked : {40000, 40001}) {
      std::vector<float> logits(40001, 1);
      std::fill_n(logits.begin(), masked, -INFINITY);
      QCOMPARE(fault_of(make_call(op_named("softmax"), {Tensor::from({1, 40001}, logits)}, {})), "");
    }
  }

  void an_infinite_gradient_outlasts_an_exponential_that_underflows() {
    for (const Index length : {5, 40001}) {
      const Tensor logits = with_values_at(normals_of({1, length}, DType::float32), {1, 3}, -300);
      const Tensor grad = with_values_at(normals_of({1, length}, DType::float32), {1, 2}, INFINITY);
      for (const char* op : {"softmax_grad", "log_softmax_grad"})
        QCOMPARE(fault_of(op, {logits, grad}, {}), "");
    }
  }

  void an_infinite_gradient_is_weighed_against_the_whole_row() {
    const Tensor sunk = with_values_at(normals_of({1, 40001}, DType::float32), {0, 40001}, -500);
    const Tensor logits = with_values_at(with_values_at(sunk, {1, 2}, -1000), {40000, 40001}, 0);
    for (const Index at : {1, 2})
      QCOMPARE(fault_of("softmax_grad", {logits, with_values_at(sunk, {at, at + 1}, INFINITY)}, {}), "");
  }

  void sums_near_the_largest_float_do_not_overflow() {
    for (const Call& call : calls_near_the_largest_float())
      QCOMPARE(call.op->name + fault_of(call), call.op->name);
  }

  void wide_windows_are_resized_in_two_passes() {
    for (const Dims& dims : {Dims{1, 70, 90, 3}, Dims{5, 90, 70, 1}}) {
      for (const DType dtype : {DType::uint8, DType::int16, DType::float16, DType::float32, DType::float64}) {
        QCOMPARE(fault_of("resize", {shades_of(dims, dtype)},
                          {{"size", "5,7"}, {"method", "cubic"}, {"antialias", "true"}}),
                 "");
      }
      QCOMPARE(fault_of("resize", {shades_of(dims)},
                        {{"size", "3,4"}, {"method", "area"}, {"convention", "opencv"}}),
               "");
      QCOMPARE(fault_of("resize_grad", {ramp({dims[0], 3, 4, dims[3]}), normals_of(dims, DType::float32)},
                        {{"size", fmt::format("{},{}", dims[1], dims[2])}}),
               "");
    }
  }

  void scattered_sums_keep_small_terms_beside_huge_and_infinite_ones() {
    const Tensor image = ramp({1, 9, 9, 2});
    const Tensor theta = Tensor::from<float>({1, 2, 3}, {1.1F, 0.1F, 0, -0.1F, 1.2F, 0});
    const Tensor boxes = Tensor::from<float>({1, 4}, {0.5F, 1, 7, 8.5F});
    for (const DType dtype : {DType::float32, DType::float64}) {
      for (const double odd : {1e30, 1e-30, double{INFINITY}, double{NAN}}) {
        const Tensor grad = with_values_at(with_values_at(normals_of({1, 12, 12, 2}, dtype), {130, 131}, odd),
                                           {132, 133}, -2 * odd);
        QCOMPARE(fault_of("spatial_transformer_grad", {image, theta, grad},
                          {{"size", "12,12"}, {"method", "cubic"}}),
                 "");
        QCOMPARE(fault_of("roi_align_grad", {image, boxes, grad}, {{"size", "12,12"}}), "");
      }
    }
  }

  void boxes_take_several_tables_and_any_size() {
    const Tensor image = normals_of({1, 150, 140, 1}, DType::float32);
    std::vector<float> corners = {-1e9F, -1e9F, 1e9F, 1e9F, 0, 0, 140, 150};
    for (int i = 0; i < 400; ++i) corners.push_back(static_cast<float>(i * 37 % 41));
    const Tensor boxes = Tensor::from({102, 4}, corners);
    const Arguments arguments = {{"size", "1,2"}, {"aligned", "true"}};
    QCOMPARE(fault_of("roi_align", {image, boxes}, arguments), "");
    QCOMPARE(
        fault_of("roi_align_grad", {image, boxes, normals_of({102, 1, 2, 1}, DType::float32)}, arguments),
        "");
  }

  void a_rollout_spans_several_strips_of_keys() {
    const Tensor weights = softmax(normals_of({3, 2, 2, 37, 37}, DType::float32), {.axis = -1});
    for (const char* heads : {"mean", "max"})
      QCOMPARE(fault_of("attention_map", {weights}, {{"rollout", "true"}, {"heads", heads}}), "");
  }

  void a_rollout_through_an_infinite_weight_is_nan() {
    const Tensor weights = Tensor::from<float>({1, 2, 2}, {INFINITY, 1, 1, 1});
    QCOMPARE(fault_of("attention_map", {weights}, {{"rollout", "true"}, {"grid", "1,2"}}), "");
  }

  void softmax_sums_gradients_that_float_cannot() {
    const Tensor zeros = Tensor::from<float>({1, 4}, {0, 0, 0, 0});
    QCOMPARE(fault_of("softmax_grad", {zeros, with_values_at(zeros, {0, 4}, 1e38)}, {}), "");
  }

  void a_loss_keeps_squares_that_float_cannot_hold() {
    for (const float value : {2e19F, 1e-21F})
      QCOMPARE(fault_of(make_call(
                   op_named("l2_loss"),
                   {Tensor::from({value > 1 ? 1 : 9999}, std::vector(value > 1 ? 1 : 9999, value))}, {})),
               "");
  }

  void fills_follow_large_deep_and_extreme_images() {
    const Tensor offsets = Tensor::from<float>({2, 2}, {-1, 1, 0, 0});
    const Arguments gaussian = {{"size", "6,6"}, {"noise", "gaussian"}};
    for (const Dims& dims : {Dims{2, 310, 300, 1}, Dims{2, 30, 20, 300}, Dims{2, 0, 5, 3}}) {
      QCOMPARE(fault_of(make_call(op_named("extract_glimpse"), {ramp(dims), offsets}, gaussian)), "");
    }
    for (const double scale : {1e-250, 1e308}) {
      const Tensor images = Tensor::from<double>({2, 1, 3, 1}, {-scale, NAN, scale, 0, 0, 0});
      const Call call = make_call(op_named("extract_glimpse"), {images, offsets}, gaussian);
      QCOMPARE(shortfall(run(call, on_device()), run(call), {0, 1e-6 * scale}), "");
    }
  }

  void many_glimpses_of_an_image_are_summed_in_order() {
    for (const Dims& dims : {Dims{2, 67, 45, 3}, Dims{1, 3, 33, 65}}) {
      const char* layout = dims[0] == 2 ? "nhwc" : "nchw";
      for (const Index count : {33, 600}) {
        const std::vector<Tensor> inputs = {normals_of(dims, DType::float64),
                                            normals_of({dims[0], count, 2}, DType::float32)};
        const Arguments arguments = {{"size", "9,14"}, {"layout", layout}};
        const Dims cut = make_call(op_named("extract_glimpse"), inputs, arguments).output.shape.dims();
        QCOMPARE(fault_of("extract_glimpse_grad", {inputs[0], inputs[1], normals_of(cut, DType::float64)},
                          arguments),
                 "");
      }
    }
  }

  void a_gaussian_fill_of_wide_integers_is_the_cpus() {
    for (const auto& [dtype, deviation] :
         {std::pair(DType::int32, 3e8), {DType::uint32, 1e9}, {DType::int64, 1e18}}) {
      const Tensor normals = stateless_random_normal({.shape = {2, 20, 20, 3}, .dtype = DType::float64});
      std::vector<double> values = values_of(normals);
      for (double& value : values) value *= deviation;
      const Call call = make_call(
          op_named("extract_glimpse"),
          {cast(Tensor::from(normals.dims(), values), dtype), Tensor::from<float>({2, 2}, {-1, 1, 0, 0})},
          {{"size", "30,30"}, {"noise", "gaussian"}});
      FOVEA_SAME(run(call, on_device()), run(call));
    }
  }

  void gumbel_ties_go_to_the_last_class() {
    for (const Index classes : {3, 70, 4099}) {
      std::vector<float> logits(classes + 1, -1e9F);
      logits.back() = -INFINITY;
      for (const Backend* backend : {&reference_backend(), &cpu_backend(), &cuda_backend()})
        FOVEA_SAME(
            stateless_multinomial(Tensor::from({1, classes + 1}, logits),
                                  {.num_samples = 3, .algorithm = Algorithm::gumbel}, {.backend = backend}),
            Tensor::from({1, 3}, Dims(3, classes - 1)));
    }
  }

  void multinomial_rows_of_one_part_and_of_many() {
    for (const Dims& dims : std::vector<Dims>{{300, 5}, {3, 33}, {2, 2048}, {3, 6001}}) {
      QCOMPARE(fault_of(make_call(op_named("stateless_multinomial"),
                                  {make_pattern({PatternKind::random, dims})}, {{"num_samples", "40"}})),
               "");
    }
  }

  void large_inputs_have_their_values_checked_on_the_device() {
    const auto with = [](const Dims& dims, Range places, float value) {
      std::vector<float> values(element_count(dims), 0.25F);
      std::fill(values.begin() + places.start, values.begin() + places.stop, value);
      return Tensor::from(dims, values);
    };
    const auto draw = [&](Range places, float value) {
      return make_call(op_named("stateless_multinomial"), {with({3, 6001}, places, value)},
                       {{"num_samples", "2"}});
    };
    const auto sample = [&](float value) {
      return make_call(op_named("grid_sample"),
                       {ramp({1, 2, 2, 1}), with({1, 100, 90, 2}, {17999, 18000}, value)}, {});
    };
    for (const Call& call : {draw({6001, 12001}, -INFINITY), sample(INFINITY)}) {
      QVERIFY(cuda_backend().finds_sound(call, {}));
      QCOMPARE(fault_of(call), "");
    }
    const Context device{.backend = &cuda_backend()};
    FOVEA_REFUSES(run(draw({6001, 12002}, -INFINITY), device), "row 1 has nothing but -inf");
    FOVEA_REFUSES(run(draw({18002, 18003}, NAN), device), "row 2 has a NaN");
    FOVEA_REFUSES(run(draw({2048, 2049}, INFINITY), device), "row 0 has a +inf");
    FOVEA_REFUSES(run(sample(NAN), device), "a position must be a number");
  }

  void lrn_and_gumbel_take_their_rare_paths() {
    const Tensor x = Tensor::from<float>({1, 1, 1, 5}, {3e30F, 4e30F, 0, 1e-3F, 1});
    QCOMPARE(fault_of(make_call(op_named("lrn"), {x}, {{"depth_radius", "1"}})), "");
    QCOMPARE(fault_of(make_call(op_named("lrn_grad"), {ramp(x.dims()), x}, {{"depth_radius", "1"}})), "");
    QCOMPARE(fault_of(make_call(op_named("stateless_multinomial"),
                                {make_pattern({PatternKind::random, {2, 4099}})},
                                {{"num_samples", "5"}, {"algorithm", "gumbel"}})),
             "");
  }
};

}  // namespace fovea::test
