#include "core/suites/suite_writer.h"

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/io/streams.h"
#include "core/io/tensor_file.h"
#include "core/io/tensor_writer.h"
#include "core/suites/suite.h"

namespace fovea {
namespace {

using OrderedJson = nlohmann::ordered_json;
using Files = std::map<std::string, Tensor>;

OrderedJson param_json(const Param& param, const std::string& text) {
  if (param.kind == ParamKind::choice || param.kind == ParamKind::text) return text;
  const bool single =
      param.kind == ParamKind::flag || param.kind == ParamKind::integer || param.kind == ParamKind::real;
  return OrderedJson::parse(single ? text : "[" + text + "]");
}

// The case's line; the files that it names are added to `files`.
std::string case_line(const Recording& recording, const std::string& folder, Files& files) {
  const Call& call = recording.call;
  const auto stored = [&](const std::string& part, const Tensor& tensor) {
    if (tensor.dtype() == DType::bfloat16)
      refuse(part, "is bfloat16, which a suite's .npy files cannot hold");
    return files.emplace(fmt::format("{}{}-{}.npy", folder, recording.name, part), tensor).first->first;
  };
  OrderedJson params = OrderedJson::object();
  for (const Param& param : call.op->params) {
    if (const auto text = param.write(call.parsed_options)) params[param.name] = param_json(param, *text);
  }
  OrderedJson inputs = OrderedJson::object();
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.inputs[i]) inputs[call.op->inputs[i].name] = stored(call.op->inputs[i].name, call.inputs[i]);
  }
  const Tolerance tolerance = tolerance_of(call);
  return OrderedJson{{"name", recording.name},
                     {"op", call.op->name},
                     {"params", params},
                     {"inputs", inputs},
                     {"expect", stored("expected", recording.output)},
                     {"rtol", tolerance.rtol},
                     {"atol", tolerance.atol},
                     {"source", recording.source}}
      .dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

std::string suite_text(const Lines& cases) {
  return "{\"fovea_suite\": 1, \"cases\": [\n" + join(cases, ",\n") + "\n]}\n";
}

// The suite itself goes last, and a failure takes back the files that were new.
void write_with_files(const std::filesystem::path& suite, const std::string& text, const Files& files,
                      const Context& context) {
  std::vector<std::filesystem::path> created;
  std::error_code ignored;
  try {
    for (const auto& [name, tensor] : files) {
      const std::filesystem::path path = suite.parent_path() / name;
      if (create_directories(path.parent_path(), ignored)) created.push_back(path.parent_path());
      if (!exists(path, ignored)) created.push_back(path);
      save_tensor(tensor, path, {}, context.unreported());
    }
    write_file(suite, text, context);
  } catch (...) {
    std::for_each(created.rbegin(), created.rend(),
                  [&](const std::filesystem::path& path) { std::filesystem::remove(path, ignored); });
    throw;
  }
}

}  // namespace

std::string add_to_suite(const std::filesystem::path& suite, Recording recording, const Context& context) {
  const bool is_new = !names_file(suite);
  const std::vector<SuiteCase> cases = is_new ? std::vector<SuiteCase>() : read_suite(suite);
  const std::string folder = suite.stem().string() + "-data/";
  const std::string stem = recording.name;
  std::string line;
  Files files;
  const auto is_taken = [&] {
    return std::ranges::count(cases, recording.name, &SuiteCase::name) > 0 ||
           std::ranges::any_of(
               files, [&](const auto& file) { return names_file(suite.parent_path() / file.first); });
  };
  for (int number = 1; line.empty() || is_taken(); ++number) {
    recording.name = fmt::format("{}-{}", stem, number);
    files.clear();
    line = case_line(recording, folder, files);
  }
  std::string text = is_new ? suite_text({line}) : read_whole_file(suite);
  // The list of cases is the only one at the top, so the last bracket closes it.
  if (!is_new) text.insert(text.rfind('}', text.rfind(']')) + 1, ",\n" + line);
  write_with_files(suite, text, files, context);
  return recording.name;
}

void write_suite(const std::filesystem::path& folder, const std::vector<Recording>& recordings,
                 const Context& context) {
  Files files;
  Lines cases;
  for (const Recording& recording : recordings) cases.push_back(case_line(recording, "", files));
  const std::filesystem::path suite = folder / "suite.json";
  if (names_file(suite) && read_whole_file(suite) != suite_text(cases))
    refuse(suite.string(), "holds other cases; choose another folder, or remove it");
  write_with_files(suite, suite_text(cases), files, context);
}

}  // namespace fovea
