#include <cstring>

#include "core/code/reference_page.h"
#include "core/offers/noise.h"
#include "core/op/gradient.h"
#include "core/ops/registry.h"
#include "core/simd/instruction_set.h"
#include "core/suites/suite.h"
#include "core/tensor/values.h"
#include "tests/support/properties.h"

namespace fovea::test {

// These walk the registry, so a new op is covered without new test code.
class OpPropertiesTest : public QObject {
  Q_OBJECT

  static Tensor by_reference(const Call& call) { return run(call, {.backend = &reference_backend()}); }

  static bool lists(const Explanation& explanation, int input, const Dims& index) {
    return std::ranges::any_of(explanation.sources, [&](const Source& source) {
      return source.input == input && source.box.contains(index);
    });
  }

  // Every element that the explanation does not list gets a new value, some of them huge.
  static Tensor scrambled(const Tensor& tensor, int input, const Explanation& explanation) {
    const Tensor noise = any_tensor(tensor.dims(), tensor.dtype(),
                                    tensor.dtype() == DType::float16 ? 1e3 : any_of(std::array{50.0, 1e25}));
    TensorBuilder mixed(tensor.spec(), "");
    for (Index i = 0; i < tensor.size(); ++i) {
      std::memcpy(mixed.bytes(i),
                  (lists(explanation, input, unflatten(tensor.dims(), i)) ? tensor : noise).bytes(i),
                  size_of(tensor.dtype()));
    }
    return mixed.finish();
  }

  static double dot(const Tensor& a, const Tensor& b) {
    const std::vector<double> left = values_of(a);
    return std::inner_product(left.begin(), left.end(), values_of(b).begin(), 0.0);
  }

 private slots:
  void cpu_agrees_with_reference_data() { add_op_rows(); }
  void cpu_agrees_with_reference() {
    FOVEA_PROPERTY(120, [&op = op_of_row()] {
      const Call call = any_call(op);
      const Tensor want = by_reference(call);
      Lines faults;
      simd::on_every_instruction_set(
          [&] { faults.push_back(shortfall(run(call), want, tolerance_of(call))); });
      RC_ASSERT(join(faults, "") == "");
    });
  }

  void threads_change_nothing_data() { add_op_rows(); }
  void threads_change_nothing() {
    FOVEA_PROPERTY(8, [&op = op_of_row()] {
      const Call call = any_call(op, {.may_be_empty = false, .most_elements = 150000});
      RC_ASSERT(shortfall(run(call, {.threads = 7}), run(call, {.threads = 1}), {}) == "");
    });
  }

  void inferred_shapes_allow_the_real_one_data() { add_op_rows(); }
  void inferred_shapes_allow_the_real_one() {
    FOVEA_PROPERTY(100, [&op = op_of_row()] {
      const Call call = any_call(op);
      const Shape real = run(call).spec().shape;
      RC_ASSERT(infer(op, call.specs, call.arguments(), Unknowns::allowed).output.shape.text() ==
                real.text());
      Specs vague = call.specs;
      for (std::optional<Spec>& spec : vague) {
        if (!spec) continue;
        Dims dims = spec->shape.dims();
        for (Index& dim : dims) dim = any_between(0, 2) == 0 ? kUnknown : dim;
        spec->shape = Shape(dims);
      }
      RC_ASSERT(infer(op, vague, call.arguments(), Unknowns::allowed)
                    .output.shape.merge_with(real, "inferred", "real")
                    .text() == real.text());
    });
  }

  void explanations_are_true_data() { add_op_rows(); }
  void explanations_are_true() {
    FOVEA_PROPERTY(80, [&op = op_of_row()] {
      const Call call = any_call(op, {.may_be_empty = false, .most_elements = 600});
      const Tensor output = by_reference(call);
      const Dims at = any_index(output.dims());
      const Explanation explanation = op.explain(call, at, {});
      RC_ASSERT(explanation.value.text() == output.at(at).text());
      if (explanation.uses_fill) return;
      Call changed = call;
      for (int i = 0; i < std::ssize(call.inputs); ++i) {
        if (call.inputs[i] && op.inputs[i].kind != InputKind::places)
          changed.inputs[i] = scrambled(call.inputs[i], i, explanation);
      }
      RC_ASSERT(by_reference(changed).at(at).text() == output.at(at).text());
      RC_ASSERT(run(changed).at(at).text() == run(call).at(at).text());
    });
  }

  void feeds_mirror_sources_data() {
    add_op_rows([](const Op& op) { return !op.inputs.empty(); });
  }
  void feeds_mirror_sources() {
    FOVEA_PROPERTY(40, [&op = op_of_row()] {
      const Call call = any_call(op, {.may_be_empty = false, .most_elements = 100});
      const auto input = static_cast<int>(any_between(0, std::ssize(call.inputs) - 1));
      RC_PRE(call.inputs[input] && op.inputs[input].kind != InputKind::places);
      const Dims from = any_index(call.inputs[input].dims());
      const std::vector<Box> fed = trace_forward(call, input, from).outputs;
      const Dims& dims = call.output.shape.dims();
      for (Index flat = 0; flat < element_count(dims); ++flat) {
        const Dims at = unflatten(dims, flat);
        RC_ASSERT(lists(op.explain(call, at, {}), input, from) ==
                  std::ranges::any_of(fed, [&](const Box& box) { return box.contains(at); }));
      }
    });
  }

  void gradients_match_differences_data() {
    add_op_rows([](const Op& op) { return !op.forward.empty(); });
  }
  void gradients_match_differences() {
    FOVEA_PROPERTY(60, [&op = op_of_row()] {
      const Call call = any_call(op, {.may_be_empty = false, .float64_only = true, .most_elements = 300});
      const Op& forward = op_named(op.forward);
      const Arguments arguments = without_noise(op, arguments_taken_by(forward, call.arguments()));
      const Tensor& x = call.inputs[input_standing_for(op, wrt_of(call))];
      const Tensor direction = any_tensor(x.dims(), DType::float64, 1);
      const auto loss = [&](double step) {
        std::vector<double> moved = values_of(x);
        for (Index i = 0; i < x.size(); ++i) moved[i] += step * direction.data<double>()[i];
        std::vector<Tensor> inputs = forward_inputs(op, forward, call.inputs);
        inputs[forward.input_named(wrt_of(call))] = Tensor::from(x.dims(), moved);
        return dot(run(make_call(forward, inputs, arguments)), call.inputs[upstream_input(op)]);
      };
      constexpr double kStep = 1e-6;
      const double analytic = dot(run(call), direction);
      RC_ASSERT(std::abs((loss(kStep) - loss(-kStep)) / (2 * kStep) - analytic) <
                1e-6 * (1 + std::abs(analytic)));
    });
  }

  void reference_pages_are_current_data() { add_op_rows(); }
  void reference_pages_are_current() {
    const Op& op = op_of_row();
    QVERIFY2(read_whole_file(source_path("docs/ops/" + op.name + ".md")) == reference_page(op),
             "run ./dev reference");
    QVERIFY2(read_whole_file(source_path("docs/ops/README.md")).find(op.name + ".md) | " + op.summary) !=
                 std::string::npos,
             "run ./dev reference");
    QVERIFY(exists(source_path("docs/" + op.family + ".md")));
  }
};

FOVEA_TEST(OpPropertiesTest)

}  // namespace fovea::test

#include "op_properties_test.moc"
