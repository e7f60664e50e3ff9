#include <set>

#include "core/code/origin.h"
#include "core/code/python_snippet.h"
#include "core/io/literal.h"
#include "core/offers/classes.h"
#include "core/offers/python_code.h"

namespace fovea {
namespace {

std::string python_string(const std::string& text) {
  return (is_utf8(text) ? "" : "b") + quoted_string(text);
}

Lines python_loader() {
  return {
      "",
      "",
      "def load(*arguments):",
      R"(    """The values as Fovea reads them.""")",
      "    with tempfile.TemporaryDirectory() as folder:",
      R"(        subprocess.run(["fovea", "convert", *arguments, "-o", folder + "/values.npy"], check=True))",
      R"(        return np.load(folder + "/values.npy"))",
      ""};
}

Lines imports_of(Framework framework) {
  return framework == Framework::tensorflow ? Lines{"import tensorflow as tf"}
                                            : Lines{"import torch", "import torch.nn.functional as F"};
}

struct StepCode {
  PythonCode code;
  bool takes_arrays = false;
};

// A framework's own lines, from arrays to an array.
PythonCode on_arrays(const Signature& signature, const PythonOffer& offer) {
  PythonCode code = offer.code(signature, Framework::pytorch);
  const bool is_torch = !code.lines.empty();
  if (!is_torch) code = offer.code(signature, Framework::tensorflow);
  if (code.lines.empty()) return code;
  Lines lines;
  for (std::size_t i = 0; i < signature.specs.size(); ++i) {
    if (signature.specs[i])
      lines.push_back(fmt::format("{0} = {1}({0})", signature.op->inputs[i].name,
                                  is_torch ? "torch.tensor" : "tf.constant"));
  }
  code.lines.insert(code.lines.begin(), lines.begin(), lines.end());
  code.lines.emplace_back(code.needs_session ? "output = tf.Session().run(output)"
                                             : "output = output.numpy()");
  const Lines imports = imports_of(is_torch ? Framework::pytorch : Framework::tensorflow);
  code.setup.insert(code.setup.begin(), imports.begin(), imports.end());
  return code;
}

// A step that the framework lacks may still have a library of its own, as a Pillow resize has.
StepCode code_for(const Signature& signature, Dialect dialect) {
  const auto* offer = signature.op->offer<PythonOffer>();
  if (!offer) return {{.missing = "No library has " + signature.op->name + "."}};
  const StepCode library{offer->with_arrays ? offer->with_arrays(signature) : PythonCode(), true};
  const bool has_library = !library.code.lines.empty() || !library.code.missing.empty();
  if (dialect == Dialect::numpy) return has_library ? library : StepCode{on_arrays(signature, *offer), true};
  const StepCode own{
      offer->code(signature, dialect == Dialect::tensorflow ? Framework::tensorflow : Framework::pytorch)};
  return own.code.lines.empty() && has_library ? library : own;
}

class PythonScript {
 public:
  PythonScript(const Workspace& workspace, Dialect dialect)
      : workspace_(workspace), tensorflow_(dialect == Dialect::tensorflow) {}

  void add_step(const Step& step, const Signature& signature, const StepCode& written, bool is_last) {
    const PythonCode& code = written.code;
    takes_arrays_ = written.takes_arrays;
    if (!takes_arrays_) add_setup(imports_of(tensorflow_ ? Framework::tensorflow : Framework::pytorch));
    if (!body_.empty()) body_.emplace_back();
    add_setup(code.setup);
    const DType result = signature.output.dtype;
    const bool keeps_values = !step.op->offer<ClassesOffer>();
    const bool wider_than_float32 =
        result == DType::float64 || (keeps_values && !is_floating(result) && size_of(result) >= 4);
    if (code.works_in == DType::float32 && wider_than_float32)
      body_.emplace_back("# The framework has this op only in float32, so the last digits will differ.");
    for (int i = 0; i < std::ssize(step.inputs); ++i) {
      if (const std::optional<Origin> origin = origin_of(workspace_, step, signature, i))
        add_input(step.op->inputs[i].name, *origin, signature.spec(i), code.works_in,
                  !step.op->forward.empty());
    }
    body_.insert(body_.end(), code.lines.begin(), code.lines.end());
    add_result(step, code, result, is_last);
  }

  std::string text() const {
    Lines lines = needs_loader_ ? Lines{"import subprocess", "import tempfile"} : Lines();
    lines.emplace_back("import numpy as np");
    const auto add = [&](const auto& more) { lines.insert(lines.end(), more.begin(), more.end()); };

    add(setup_);
    if (needs_loader_) add(python_loader());
    lines.emplace_back();
    add(body_);
    return join(lines, "\n") + "\n";
  }

 private:
  void add_setup(const Lines& lines) {
    for (const std::string& line : lines) {
      if (std::ranges::count(setup_, line) == 0) setup_.push_back(line);
    }
  }

  std::string variable_of(NodeId step) const { return fmt::format("step{}", workspace_.step_number(step)); }

  void add_input(const std::string& name, const Origin& origin, const Spec& spec,
                 std::optional<DType> works_in, bool is_for_gradient) {
    const bool casts = works_in && *works_in != spec.dtype;
    if (tensors_.contains(origin.step) && !takes_arrays_) {
      std::string tensor = variable_of(origin.step) + (is_for_gradient && !tensorflow_ ? ".detach()" : "");
      if (casts)
        tensor = fmt::format(fmt::runtime(tensorflow_ ? "tf.cast({}, tf.{})" : "{}.to(torch.{})"), tensor,
                             name_of(*works_in));
      return body_.push_back(name + " = " + tensor);
    }
    const std::string array =
        array_of(name, origin, spec) + (casts ? ".astype(np." + name_of(*works_in) + ")" : "");
    body_.push_back(takes_arrays_ ? name + " = " + array
                                  : fmt::format("{} = {}({})", name,
                                                tensorflow_ ? "tf.constant" : "torch.tensor", array));
  }

  // A result stays a tensor for the next step, unless it takes NumPy to give it its type.
  void add_result(const Step& step, const PythonCode& code, DType result, bool is_last) {
    if (code.works_in && result == DType::bfloat16 && takes_arrays_)
      body_.emplace_back("# NumPy has no bfloat16 to round to, so the last digits will differ.");
    if (code.works_in && result == DType::bfloat16 && !takes_arrays_)
      body_.emplace_back(tensorflow_ ? "output = tf.cast(tf.cast(output, tf.bfloat16), tf.float32)"
                                     : "output = output.bfloat16().float()");
    const bool casts =
        code.works_in && *code.works_in != result && result != DType::bfloat16 && !code.gives_result_type;
    const bool stays_tensor = !is_last && !casts && !takes_arrays_;
    (stays_tensor ? tensors_ : arrays_).insert(step.id);
    std::string value = stays_tensor || takes_arrays_
                            ? "output"
                            : (code.needs_session ? "tf.Session().run(output)" : "output.numpy()");
    if (casts) value += result == DType::boolean ? ".astype(bool)" : ".astype(np." + name_of(result) + ")";
    if (!is_last || value != "output")
      body_.push_back((is_last ? "output" : variable_of(step.id)) + " = " + value);
  }
  std::string saved(const std::string& path, const std::string& advice) {
    body_.push_back("# " + advice);
    return fmt::format("np.load({})", quoted_string(path));
  }

  std::string through_fovea(const Origin& origin) {
    needs_loader_ = true;
    Lines arguments = origin.convert_arguments();
    for (std::string& argument : arguments) argument = python_string(argument);
    return fmt::format("load({})", join(arguments, ", "));
  }

  std::string pattern_array(const Pattern& pattern, DType dtype) {
    const std::string dims = index_text(pattern.dims);
    const Index count = element_count(pattern.dims);
    switch (pattern.kind) {
      case PatternKind::ramp:
        return fmt::format("np.arange({}, dtype=np.{}).reshape({})", count, name_of(dtype), dims);
      case PatternKind::checkerboard: return fmt::format("np.float32(np.indices({}).sum(0) % 2)", dims);
      case PatternKind::ones: return fmt::format("np.ones({}, np.float32)", dims);
      case PatternKind::impulse:
        return fmt::format("np.float32(np.arange({}) == {}).reshape({})", count,
                           flat_index(pattern.dims, impulse_index(pattern.dims)), dims);
      default: break;
    }
    return through_fovea({.pattern = pattern});
  }

  std::string array_of(const std::string& name, const Origin& origin, const Spec& spec) {
    if (arrays_.contains(origin.step)) return variable_of(origin.step);
    if (tensors_.contains(origin.step)) return variable_of(origin.step) + ".numpy()";
    if (origin.step != 0)
      return saved(step_file(workspace_, origin.step),
                   fmt::format("This framework lacks {}, so first have its command write the next file.",
                               workspace_.label(origin.step)));
    if (origin.pattern) return pattern_array(*origin.pattern, spec.dtype);
    if (origin.literal) return fmt::format("np.float32({})", literal_text(origin.literal, ", "));
    if (origin.must_export)
      return saved(origin.reference(), fmt::format("First export the {} as the next file.", name));
    const std::string& entry = origin.file.entry;
    const PythonReader reader =
        origin.is_plain_file() && is_utf8(entry) ? origin.report.python : PythonReader::none;
    const std::string path = python_string(origin.file.paths[0]);
    if (reader == PythonReader::numpy)
      return fmt::format("np.load({}){}", path, entry.empty() ? "" : "[" + quoted_string(entry) + "]");
    if (reader == PythonReader::none) return through_fovea(origin);
    add_setup({"from PIL import Image"});
    return fmt::format(R"(np.array(Image.open({}).convert("{}"))[None])", path,
                       spec.shape[3] == 3 ? "RGB" : "RGBA");
  }

  const Workspace& workspace_;
  bool tensorflow_;
  bool needs_loader_ = false;
  bool takes_arrays_ = false;  ///< Of the step that is being added.
  Lines setup_;
  Lines body_;
  std::set<NodeId> tensors_;  ///< The steps so far whose variable holds a tensor.
  std::set<NodeId> arrays_;
};

}  // namespace

std::string python_snippet(const Workspace& workspace, const Plans& plans,
                           const std::vector<const Step*>& steps, Dialect dialect) {
  const auto code_of = [&](const Step& step) {
    return code_for(plans.at(step.id).signature.value(), dialect);
  };
  const PythonCode last = code_of(*steps.back()).code;
  if (last.lines.empty()) return "# " + last.missing + "\n";

  // Going back from the last step, as far as this version of the framework has the ops.
  std::map<NodeId, StepCode> written;
  std::set<NodeId> read = {steps.back()->id};
  for (std::size_t i = steps.size(); i-- > 0;) {
    const Step& step = *steps[i];
    const StepCode own = code_of(step);
    if (!read.contains(step.id) || own.code.lines.empty() || own.code.needs_session != last.needs_session)
      continue;
    written[step.id] = own;
    for (const Binding& input : step.inputs) {
      if (const auto* source = std::get_if<NodeId>(&input)) read.insert(*source);
    }
  }
  PythonScript script(workspace, dialect);
  for (const Step* step : steps) {
    if (written.contains(step->id))
      script.add_step(*step, plans.at(step->id).signature.value(), written.at(step->id),
                      step == steps.back());
  }
  return script.text();
}

}  // namespace fovea
