#include "core/ops/glue/glue.h"

#include "core/op/run.h"
#include "core/ops/glue/descriptors.h"

namespace fovea {

Op glue_op(const char* name, const char* summary,
           const std::function<PythonCode(const Signature&, Dialect)>& code) {
  return {.name = name,
          .family = "preprocessing",
          .summary = summary,
          .inputs = {{"input", "Any tensor."}},
          .feeds = [](const Call&, int, const Dims& at) { return std::vector{Box::of_element(at)}; },
          .trial_data = {PatternKind::ramp, {1, 6, 8, 3}},
          .offers = {
              PythonOffer{[code](const Signature& signature, Framework framework) {
                            return code(signature, dialect_of(framework));
                          },
                          [code](const Signature& signature) { return code(signature, Dialect::numpy); }}}};
}

ImageAxes axes_kept_from(const Spec& input) {
  return input.axes == ImageAxes::image_file ? ImageAxes::channels_last : input.axes;
}

std::vector<Op> glue_ops() {
  return {describe_slice(), describe_reshape(), describe_transpose(),
          describe_pad(),   describe_cast(),    describe_normalize()};
}

Tensor slice(const Tensor& input, const SliceOptions& options, const Context& context) {
  return run_with_options<describe_slice>({input}, options, context);
}

Tensor reshape(const Tensor& input, const ReshapeOptions& options, const Context& context) {
  return run_with_options<describe_reshape>({input}, options, context);
}

Tensor transpose(const Tensor& input, const TransposeOptions& options, const Context& context) {
  return run_with_options<describe_transpose>({input}, options, context);
}

Tensor pad(const Tensor& input, const PadOptions& options, const Context& context) {
  return run_with_options<describe_pad>({input}, options, context);
}

Tensor cast(const Tensor& input, const CastOptions& options, const Context& context) {
  return run_with_options<describe_cast>({input}, options, context);
}

Tensor normalize(const Tensor& input, const NormalizeOptions& options, const Context& context) {
  return run_with_options<describe_normalize>({input}, options, context);
}

}  // namespace fovea
