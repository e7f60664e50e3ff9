#include <set>

#include "core/code/origin.h"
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

class PythonScript {
 public:
  PythonScript(const Workspace& workspace, Framework framework)
      : workspace_(workspace), tensorflow_(framework == Framework::tensorflow) {}

  void add_input(const std::string& name, const Origin& origin, const Spec& spec,
                 std::optional<DType> works_in) {
    std::string array = array_of(name, origin, spec);
    if (works_in && *works_in != spec.dtype) array += ".astype(np." + name_of(*works_in) + ")";
    inputs_.push_back(fmt::format("{} = {}({})", name, tensorflow_ ? "tf.constant" : "torch.tensor", array));
  }

  std::string text(const PythonCode& code, DType result, bool keeps_values) const {
    Lines lines = needs_loader_ ? Lines{"import subprocess", "import tempfile"} : Lines();
    lines.emplace_back("import numpy as np");
    const auto add = [&](const auto& more) { lines.insert(lines.end(), more.begin(), more.end()); };
    add(tensorflow_ ? Lines{"import tensorflow as tf"}
                    : Lines{"import torch", "import torch.nn.functional as F"});
    add(imports_);
    add(code.setup);
    if (needs_loader_) add(python_loader());
    lines.emplace_back();
    const bool wider_than_float32 =
        result == DType::float64 || (keeps_values && !is_floating(result) && size_of(result) >= 4);
    if (code.works_in == DType::float32 && wider_than_float32) {
      lines.emplace_back("# The framework has this op only in float32, so the last digits will differ.");
    }
    add(inputs_);
    add(code.lines);
    if (code.works_in && result == DType::bfloat16) {
      lines.emplace_back(tensorflow_ ? "output = tf.cast(tf.cast(output, tf.bfloat16), tf.float32)"
                                     : "output = output.bfloat16().float()");
    }
    lines.emplace_back(code.needs_session ? "output = tf.Session().run(output)" : "output = output.numpy()");
    if (code.works_in && *code.works_in != result && result != DType::bfloat16) {
      lines.back() += result == DType::boolean ? ".astype(bool)" : ".astype(np." + name_of(result) + ")";
    }
    return join(lines, "\n") + "\n";
  }

 private:
  std::string saved(const std::string& path, const std::string& advice) {
    inputs_.push_back("# " + advice);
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
      case PatternKind::random: break;
    }
    return through_fovea({.pattern = pattern});
  }

  std::string array_of(const std::string& name, const Origin& origin, const Spec& spec) {
    if (origin.step != 0)
      return saved(step_file(workspace_, origin.step), "This step's command writes the next file.");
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
    imports_.insert("from PIL import Image");
    return fmt::format(R"(np.array(Image.open({}).convert("{}"))[None])", path,
                       spec.shape[3] == 3 ? "RGB" : "RGBA");
  }

  const Workspace& workspace_;
  bool tensorflow_;
  bool needs_loader_ = false;
  std::set<std::string> imports_;
  Lines inputs_;
};

}  // namespace

std::string python_snippet(const Workspace& workspace, const Step& step, const Signature& signature,
                           Framework framework) {
  const PythonCode code = step.op->offer<PythonOffer>()->code(signature, framework);
  if (code.lines.empty()) return "# " + code.missing + "\n";
  PythonScript script(workspace, framework);
  for (int i = 0; i < std::ssize(step.inputs); ++i) {
    if (const std::optional<Origin> origin = origin_of(workspace, step, signature, i)) {
      script.add_input(step.op->inputs[i].name, *origin, signature.spec(i), code.works_in);
    }
  }
  return script.text(code, signature.output.dtype, !step.op->offer<ClassesOffer>());
}

}  // namespace fovea
