#pragma once

#include <vector>

#include "core/op/op.h"

// Validation happens here, once, above the backends.
namespace fovea {

/// Parses the arguments and applies the op's shape rule.
Signature infer(const Op& op, Specs specs, const Arguments& arguments, Unknowns unknowns = Unknowns::refused);

/// The same for input shapes as people type them, by name, with `?` allowed in the parameters too.
Signature infer_from_text(const Op& op, const std::map<std::string, std::string>& shapes,
                          const Arguments& arguments);

/// The same where nothing is known of the inputs but the main one.
Signature infer_on(const Op& op, const Spec& data, const Arguments& arguments);

/// Also refuses an output that passes the memory limit.
Signature plan(const Op& op, Specs specs, const Arguments& arguments);

Call make_call(const Op& op, std::vector<Tensor> inputs, const Arguments& arguments);
/// For a call whose first input is still to be computed; it is null until the caller sets it.
Call make_call_after(const Spec& first, const Op& op, std::vector<Tensor> inputs, const Arguments& arguments);
Tensor run(const Call& call, const Context& context = {});

/// A copy, cut into as many equal blocks as there are marks, with zeros in those that are marked.
Tensor with_blocks_zeroed(const Tensor& tensor, const std::vector<bool>& marks);

/// For the typed C++ functions: `options` is the op's options struct.
Tensor run_with_options(const Op& op, std::vector<Tensor> inputs, std::any options, const Context& context);

template <Op (*kDescribe)()>
Tensor run_with_options(std::vector<Tensor> inputs, std::any options, const Context& context) {
  static const Op kOp = kDescribe();
  return run_with_options(kOp, std::move(inputs), std::move(options), context);
}

/// Explains `output`, the result of `call`, at one index. The first step is the headline.
Explanation explain(const Call& call, const Tensor& output, const Dims& at, const Context& context = {});

/// The output elements that one input element feeds, and the same as text.
struct Influence {
  std::vector<Box> outputs;
  Lines steps;
};
Influence trace_forward(const Call& call, int input, const Dims& at);

}  // namespace fovea
