#include "core/suites/suite.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/error.h"
#include "core/identify/identify.h"
#include "core/io/files_read.h"
#include "core/io/resources.h"
#include "core/io/streams.h"
#include "core/io/tensor_file.h"
#include "core/offers/identification.h"
#include "core/op/run.h"
#include "core/ops/registry.h"
#include "core/tensor/difference.h"

namespace fovea {
namespace {

using Json = nlohmann::json;

constexpr Index kMostSuiteBytes = Index{64} << 20;
constexpr int kMostSuiteDepth = 8;

std::string argument_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_null()) return "None";
  // Some writers give every number a point. Past 2^53 its digits are already lost.
  if (const double number = value.is_number_float() ? value.get<double>() : 0.5;
      number == std::trunc(number) && std::abs(number) < 0x1p53)
    return fmt::format("{:.0f}", number);
  if (!value.is_array()) return value.dump();
  Lines entries;
  for (const Json& entry : value) entries.push_back(argument_text(entry));
  return join(entries, ",");
}

void require_known_keys(const Json& object, const Lines& known) {
  if (!object.is_object()) fail("an object is needed, with the keys {}", join(known, ", "));
  for (const auto& item : object.items()) {
    if (std::ranges::find(known, item.key()) == known.end())
      fail("the key '{}' is unknown; the keys here are {}", item.key(), join(known, ", "));
  }
}

class SuiteReader {
 public:
  SuiteReader(std::filesystem::path folder, Context context)
      : folder_(std::move(folder)), context_(std::move(context)) {
    if (!context_.open_files) context_.open_files = &open_files_;
  }

  SuiteCase read_case(const Json& json) {
    require_known_keys(json, {"name", "op", "params", "inputs", "shapes", "expect", "expect_shape", "refuse",
                              "rtol", "atol", "source"});
    SuiteCase test{.name = json.at("name"),
                   .op = &op_named(json.at("op").get<std::string>()),
                   .infers_shape = json.contains("shapes"),
                   .tolerance = {json.value("rtol", 0.0), json.value("atol", 0.0)},
                   .expect_shape = json.value("expect_shape", ""),
                   .refuse = json.value("refuse", "")};
    if (json.contains("expect")) test.expect = existing(json["expect"]);
    if (int{!test.expect.empty()} + int{!test.expect_shape.empty()} + int{!test.refuse.empty()} != 1)
      fail("it needs exactly one of expect, expect_shape and refuse");
    if (test.infers_shape ? json.contains("inputs") || !test.expect.empty() : !test.expect_shape.empty())
      fail("expect goes with inputs, and expect_shape with shapes");
    if (!names_.insert(test.name).second) fail("an earlier case is also named '{}'", test.name);
    if (test.tolerance.rtol < 0 || test.tolerance.atol < 0) fail("rtol and atol cannot be negative");

    Lines names;
    for (const Param& param : test.op->params) names.push_back(param.name);
    const Json params = json.value("params", Json::object());
    require_known_keys(params, names);
    for (const auto& item : params.items()) test.params[item.key()] = argument_text(item.value());

    names.clear();
    for (const Input& input : test.op->inputs) names.push_back(input.name);
    const Json given = json.value(test.infers_shape ? "shapes" : "inputs", Json::object());
    require_known_keys(given, names);
    for (const auto& item : given.items()) {
      if (test.infers_shape) {
        test.shapes[item.key()] = argument_text(item.value());
      } else {
        test.inputs[item.key()] = existing(item.value());
      }
    }
    return test;
  }

 private:
  std::string existing(const std::string& relative) {
    std::string reference = (folder_ / relative).string();
    if (known_.insert(reference).second) open_tensor_file(reference, context_);
    return reference;
  }

  std::filesystem::path folder_;
  OpenFiles open_files_;
  Context context_;
  std::set<std::string> known_;
  std::set<std::string> names_;
};

Json read_suite_json(const std::filesystem::path& path) {
  FileSource source(path);
  if (source.remaining() > kMostSuiteBytes) fail("it is larger than {}", byte_size_text(kMostSuiteBytes));
  return Json::parse(source.read_text(source.remaining()), [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMostSuiteDepth) fail("it is nested more than {} deep", kMostSuiteDepth);
    return true;
  });
}

bool names_word(std::string_view message, std::string_view word) {
  const auto plain = [](std::string_view text) { return replace_all(lower_case(text), "-", "_"); };
  const std::string text = " " + lower_case(message) + " ";
  const auto in_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  for (auto at = plain(text).find(plain(word)); at != std::string::npos;
       at = plain(text).find(plain(word), at + 1)) {
    if (at > 0 && !in_word(text[at - 1]) && !in_word(text[at + word.size()])) return true;
  }
  return false;
}

std::vector<Tensor> load_inputs(const SuiteCase& test, const Context& context) {
  std::vector<Tensor> inputs(test.op->inputs.size());
  for (const auto& [name, reference] : test.inputs)
    inputs[test.op->input_named(name)] = load_tensor(reference, context);
  return inputs;
}

}  // namespace

Lines shipped_suites() {
  Lines paths;
  std::error_code error;
  for (const auto& file : std::filesystem::directory_iterator(shipped_path("suites"), error)) {
    if (file.path().extension() == ".json") paths.push_back(file.path());
  }
  if (paths.empty()) refuse(shipped_path("suites").string(), "the program's own suites are missing");
  std::ranges::sort(paths);
  return paths;
}

std::vector<SuiteCase> read_suite(const std::filesystem::path& path, const Context& context) {
  note_read(path, context);
  std::vector<SuiteCase> cases;
  std::string place = path.string();
  try {
    const Json json = read_suite_json(path);
    require_known_keys(json, {"fovea_suite", "cases"});
    if (json.at("fovea_suite") != 1)
      fail("it has format version {}; this program reads version 1", json["fovea_suite"].dump());
    if (!json.at("cases").is_array() || json["cases"].empty()) fail("it has no cases");
    SuiteReader reader(path.parent_path(), context);
    for (const Json& entry : json["cases"]) {
      place = fmt::format("{}, case {}", path.string(), cases.size() + 1);
      cases.push_back(reader.read_case(entry));
    }
  } catch (const Error& error) {
    refuse(place, "{}", error.what());
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse(place, "{}", message.substr(message.find("] ") + 2));
  }
  return cases;
}

Call call_of(const SuiteCase& test, const Context& context) {
  return make_call(*test.op, load_inputs(test, context), test.params);
}

std::string shortfall(const Tensor& got, const Tensor& want, Tolerance tolerance, const Context& context) {
  if (got.dtype() != want.dtype() || got.dims() != want.dims())
    return fmt::format("got {}, want {}", spec_text(got.spec()), spec_text(want.spec()));
  const Difference difference = compare(got, want, tolerance, context);
  if (difference.mismatches == 0) return {};
  return fmt::format("{} of {} wrong; at {} got {}, want {}", difference.mismatches, got.size(),
                     index_text(unflatten(got.dims(), difference.worst)),
                     got.flat_at(difference.worst).text(), want.flat_at(difference.worst).text());
}

std::string judge_output(const SuiteCase& test, const std::filesystem::path& output, const Context& context) {
  Tensor got;
  try {
    got = load_tensor(output, context);
  } catch (const Error& error) {
    return error.what();
  }
  const Tensor want = load_tensor(test.expect, context);
  std::string fault = shortfall(got, want, test.tolerance, context);
  if (fault.empty() || got.size() == 0) return fault;
  if (const auto note = plain_difference(want, got, context))
    return fault + ". It is the expected output after this: " + *note;
  const std::vector<Tensor> inputs = load_inputs(test, context);
  Mystery mystery{got, inputs.empty() ? Tensor() : inputs[0]};
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    if (inputs[i]) mystery.others[test.op->inputs[i].name] = inputs[i];
  }
  const Verdict verdict = test.op->offer<Identification>() ? identify(mystery, context) : Verdict();
  if (!verdict.matches.empty()) return fault + ". It is " + verdict.matches[0].summary;
  return verdict.notes.empty() ? fault : fault + ". " + verdict.notes[0];
}

std::string judge(const SuiteCase& test, const Context& context) {
  const std::vector<Tensor> inputs = load_inputs(test, context);
  std::string shape;
  Tensor output;
  try {
    if (test.infers_shape) {
      shape = infer_from_text(*test.op, test.shapes, test.params).output.shape.text();
    } else {
      output = run(make_call(*test.op, inputs, test.params), context);
    }
  } catch (const Error& error) {
    if (test.refuse.empty()) return fmt::format("refused: {}", error.what());
    return names_word(error.what(), test.refuse)
               ? ""
               : fmt::format("the refusal does not name {}: {}", test.refuse, error.what());
  }
  if (!test.refuse.empty()) return fmt::format("a refusal that names {} was expected", test.refuse);
  if (test.infers_shape)
    return shape == test.expect_shape ? "" : fmt::format("got {}, want {}", shape, test.expect_shape);
  return shortfall(output, load_tensor(test.expect, context), test.tolerance, context);
}

}  // namespace fovea
