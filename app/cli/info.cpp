#include "app/cli/shared.h"
#include "core/base/error.h"
#include "core/tensor/statistics.h"

namespace fovea::cli {
namespace {

int print_info(const Invocation& invocation) {
  const TensorFile file = open_tensor_file(invocation.words[0], invocation.context);
  std::vector<Lines> rows = {{"name", "type", "shape", "min", "max", "mean", "NaN", "Inf"}};
  Json tensors = Json::array();
  Lines failures;
  Lines notes;
  for (const Entry& entry : file.entries) {
    const std::string name = entry.name.empty() ? file.path.filename().string() : entry.name;
    try {
      const Tensor tensor = entry.load(invocation.context);
      const Statistics s = statistics_of(tensor, invocation.context);
      const auto range = exact_range(tensor, s);
      const auto mean = static_cast<double>(s.mean);
      rows.push_back({name, name_of(tensor.dtype()), tensor.spec().shape.text(),
                      range ? range->first.text() : "-", range ? range->second.text() : "-",
                      range ? step_number(mean) : "-", std::to_string(s.nans), std::to_string(s.infinities)});
      tensors.push_back({{"name", name},
                         {"dtype", name_of(tensor.dtype())},
                         {"shape", tensor.dims()},
                         {"min", range ? json_number(range->first) : Json()},
                         {"max", range ? json_number(range->second) : Json()},
                         {"mean", range ? json_number(mean) : Json()},
                         {"nan", s.nans},
                         {"inf", s.infinities},
                         {"set_aside", report_of(tensor).set_aside}});
      for (const std::string& what : report_of(tensor).set_aside)
        notes.push_back(fmt::format("Set aside: {}{}", entry.name.empty() ? "" : entry.name + ": ", what));
    } catch (const Error& error) {
      failures.emplace_back(error.what());
      tensors.push_back({{"name", name}, {"error", error.what()}});
    }
  }
  if (failures.size() == file.entries.size()) fail("{}", failures[0]);
  if (invocation.has("json")) {
    print_json({{"tensors", tensors}, {"set_aside", file.set_aside}});
  } else {
    print_lines(table_lines(rows));
    print_lines(failures);
    for (const std::string& what : file.set_aside) notes.push_back("Set aside: " + what);
    print_lines(notes);
  }
  return kSuccess;
}

}  // namespace

Command info_command() {
  return {.name = "info",
          .summary = "List each tensor of a file with its type, shape and statistics.",
          .words = "FILE",
          .least_words = 1,
          .most_words = 1,
          .flags = {json_flag()},
          .run = print_info};
}

}  // namespace fovea::cli
