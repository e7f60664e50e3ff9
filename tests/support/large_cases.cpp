#include "tests/support/large_cases.h"

#include <fmt/core.h>

#include <limits>
#include "core/op/backend.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/simd/instruction_set.h"
#include "core/tensor/difference.h"
#include "tests/support/testing.h"

namespace fovea::test {

Tensor normals_of(const Dims& dims, DType dtype) {
  return cast(stateless_random_normal({.shape = dims, .dtype = DType::float64}), dtype);
}

Tensor shades_of(const Dims& dims, DType dtype) {
  const Tensor normals = normals_of({1, 1, element_count(dims), 1}, DType::float32);
  return cast(cast(normalize(normals, {.divisor = 0.01, .mean = {-128}}), DType::uint8), dtype).view(dims);
}

Tensor with_values_at(const Tensor& tensor, Range places, double value) {
  std::vector<double> values = values_of(tensor);
  std::fill(values.begin() + places.start, values.begin() + places.stop, value);
  return cast(Tensor::from(tensor.dims(), values), tensor.dtype());
}

std::vector<Call> calls_near_the_largest_float() {
  std::vector<Call> calls;
  const auto add = [&](const char* op, const std::vector<Tensor>& inputs, const Arguments& arguments) {
    calls.push_back(make_call(op_named(op), inputs, arguments));
  };
  const auto filled = [](const Dims& dims, double value) {
    return with_values_at(ramp(dims), {0, element_count(dims)}, value);
  };
  // Large enough for several threads, with the mask where the last of them works.
  const Tensor mask =
      with_values_at(filled({1, 300, 150, 2}, 0), {69000, 90000}, std::numeric_limits<float>::lowest());
  const Tensor huge = filled({1, 20, 20, 2}, 3.3e38);
  const Tensor theta = Tensor::from<float>({1, 2, 3}, {0.7F, 0.1F, 0, -0.1F, 0.8F, 0});
  for (const char* size : {"211,97", "7,5"}) add("resize", {mask}, {{"size", size}, {"antialias", "true"}});
  add("resize", {huge}, {{"size", "33,27"}, {"method", "cubic"}});
  add("spatial_transformer", {mask, theta}, {{"size", "40,40"}});
  add("spatial_transformer", {huge, theta}, {{"size", "40,40"}, {"method", "cubic"}});
  add("roi_align", {mask, Tensor::from<float>({1, 4}, {3.3F, 240, 140, 291.7F})}, {{"size", "9,11"}});
  for (const Index length : {5, 300, 70001}) {
    const Tensor zeros = filled({2, length}, 0);
    const Tensor logits = with_values_at(with_values_at(zeros, {0, 1}, 21), {1, 2}, 20);
    add("softmax_grad", {logits, with_values_at(with_values_at(zeros, {0, 1}, -3e38), {1, 2}, 3e38)}, {});
    add("log_softmax_grad", {logits, with_values_at(zeros, {0, 2}, 3e38)}, {});
  }
  return calls;
}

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

}  // namespace fovea::test
