#include "tests/support/large_cases.h"

#include <fmt/core.h>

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
