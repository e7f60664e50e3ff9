#include "app/binding/released.h"
#include "app/binding/values.h"
#include "app/common/diff_report.h"
#include "app/common/verdict_report.h"
#include "core/code/snippets.h"
#include "core/identify/leftover.h"
#include "core/io/tensor_file.h"
#include "core/ops/registry.h"

namespace fovea::binding {

namespace {

// A chain that Identify found, with the tensors that it was found on.
struct FoundChain {
  std::shared_ptr<const Question> question;
  Recipe steps;

  Tensor run_on(py::handle values) const {
    const Tensor input = values.is_none() ? question->mystery.input : borrowed_tensor(values);
    return without_gil({}, [&](const Context& context) { return follow(steps, input, context); });
  }

  std::vector<std::pair<std::string, Arguments>> links() const {
    std::vector<std::pair<std::string, Arguments>> named;
    for (const Move& move : steps) named.emplace_back(move.op->name, move.arguments);
    return named;
  }

  py::str code(const std::string& library) const {
    const Language chosen = parse_language(library, "library");
    Workspace workspace;
    NodeId last = 0;
    for (const Move& move : steps) {
      Step step{.op = move.op, .arguments = move.arguments};
      for (std::size_t i = 0; i < move.op->inputs.size(); ++i)
        step.inputs.push_back(
            i == 0 && last != 0 ? Binding(last)
                                : source_of(workspace, i == 0 ? question->mystery.input : move.inputs.at(i)));
      last = workspace.add(step);
    }
    return python_text(snippet(workspace, last, chosen));
  }

  Binding source_of(Workspace& workspace, const Tensor& tensor) const {
    const auto named = question->arguments_by_tensor.find(tensor.id());
    if (named == question->arguments_by_tensor.end()) return tensor ? Binding(tensor) : Binding();
    const std::string file = names_file(named->second) ? file_of_reference(named->second) : named->second;
    return workspace.add(
        {.origin = {{file}, named->second.substr(std::min(file.size() + 1, named->second.size()))},
         .tensor = tensor});
  }
};

// Each tensor comes with the file that code should read it from.
py::tuple identify_tensors(const std::map<std::string, std::pair<py::object, std::string>>& tensors,
                           Arguments fixed) {
  const auto question = std::make_shared<Question>();
  Mystery& mystery = question->mystery;
  for (const auto& [name, given] : tensors) {
    Tensor tensor = copied_tensor(given.first);
    if (!tensor.spec().report) {
      Spec saved = tensor.spec();
      saved.report = std::make_shared<ReadReport>(ReadReport{.python = PythonReader::numpy});
      tensor = tensor.described_as(saved);
    }
    question->arguments_by_tensor[tensor.id()] = given.second;
    if (name == "observed" || name == "input") {
      (name == "input" ? mystery.input : mystery.observed) = tensor;
    } else {
      question->add_clue(name, tensor);
    }
  }
  if (const auto op = fixed.extract("op")) mystery.op = &op_named(op.mapped());
  if (const auto seeds = fixed.extract("seeds")) mystery.seeds = parse_seeds(seeds.mapped());
  mystery.fixed = std::move(fixed);
  const Verdict verdict = without_gil({}, [&](const Context& context) { return identify(mystery, context); });
  std::vector<FoundChain> chains;
  for (const Finding& finding : verdict.matches.empty() ? verdict.nearest : verdict.matches)
    chains.push_back({question, finding.steps});
  return py::make_tuple(python_report(verdict_report(*question, verdict)), chains);
}

py::tuple diff_values(py::handle first, py::handle second, py::handle source, double rtol, double atol) {
  const Tensor a = borrowed_tensor(first);
  const Tensor b = borrowed_tensor(second);
  const Tensor input = borrowed_tensor(source);
  return python_report(without_gil({}, [&](const Context& context) {
    return diff_report(a, b, agreement_of(a, b, {rtol, atol}, context), input, context);
  }));
}

// What the two tensors alone say of why they differ.
std::string cause_of(py::handle first, py::handle second, double rtol, double atol) {
  const Tensor a = borrowed_tensor(first);
  const Tensor b = borrowed_tensor(second);
  return without_gil({}, [&](const Context& context) {
    if (const auto plain = plain_difference(b, a, context)) return "A is B after this: " + *plain + ".";
    return a.dims() == b.dims() ? describe_leftover(b, a, {{rtol, atol}, guess_layout(b.spec())}, context)
                                : std::string();
  });
}

// A path, or a dictionary of functions that each give one tensor, so that one pair is held at a time.
Dump dump_of(py::handle given) {
  if (!py::isinstance<py::dict>(given)) return open_dump(given.cast<std::string>());
  Dump dump;
  for (const auto& item : py::reinterpret_borrow<py::dict>(given)) {
    dump.references.push_back(item.first.cast<std::string>());
    dump.entries.push_back({dump.references.back(), [load = item.second](const Context&) {
                              const py::gil_scoped_acquire held;
                              return copied_tensor(load());
                            }});
  }
  return dump;
}

py::tuple diff_dumps(py::handle first, py::handle second, double rtol, double atol) {
  const Dump a = dump_of(first);
  const Dump b = dump_of(second);
  return python_report(without_gil({}, [&](const Context& context) {
    const DumpComparison comparison = compare_dumps(a, b, {rtol, atol}, context);
    Report report{{{"equal", comparison.is_equal()}}};
    add_dumps(report, comparison);
    return report;
  }));
}

}  // namespace

void bind_comparisons(py::module_& module) {
  py::class_<FoundChain>(module, "FoundChain", py::module_local())
      .def("run", &FoundChain::run_on)
      .def("links", &FoundChain::links)
      .def("code", &FoundChain::code);
  module.def("identify", identify_tensors);
  module.def("diff", diff_values);
  module.def("cause", cause_of);
  module.def("diff_dumps", diff_dumps);
  module.def("are_dumps", [](const Lines& references) { return dumps_of(references, {}).has_value(); });
}

}  // namespace fovea::binding
